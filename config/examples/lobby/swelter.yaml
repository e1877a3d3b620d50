# A lobby screen: today's events, the weather and the news. To take one of them from the network,
# put a `url` in place of its `file`, and give it a `stale` time.
#
#   swelter render swelter.yaml --clock 2027-03-01T10:15 -o lobby.png
#   swelter schedule swelter.yaml --date 2027-03-01

sources:
  events: {file: events.ics}
  weather: {file: weather.json}
  news: {file: news.rss}

zones:
  events:
    width: 64%
    height: 92%
    slides:
      - table:
          source: events
          where: {status: [now, later]}
          theme: clean
          accent: "#1f6f8b"
          title: What’s on
          subtitle: "${date}"
          empty: Nothing more today
  weather:
    anchor: top-right
    width: 36%
    height: 92%
    slides:
      - image: harbour.svg
        fit: cover
        overlays:
          - {text: "${time}", anchor: top, y: 5%, font: Inter Light, size: 150, background: transparent}
          - {text: "${weather.current.temperature} °C · ${weather.current.summary}", anchor: top, y: 25%, font: Inter SemiBold, size: 46, background: transparent}
          - {text: "Tomorrow ${weather.days.1.low} to ${weather.days.1.high} °C", anchor: top, y: 31.5%, size: 34, color: "#fffd", background: transparent}
  news:
    anchor: bottom-left
    height: 8%
    defaults: {background: "#10303f"}
    overlays:
      - {text: "${news.title}", scroll: 110, size: 38, background: transparent}
