# A menu board in zones: the menu on the left, pictures on the right, and a ticker below.
# The menu and the pictures follow the time of day. It is laid out for a landscape screen.
#
#   swelter render swelter.yaml --clock 2027-03-01T08:00:00 -o breakfast.png
#   ./update-prices prices.csv        # while the show runs
#   swelterctl set soup_sold_out=yes
#   swelterctl next --zone pictures

display:
  when: &open {hours: 06:30-18:00} # the screen is off overnight

# These hold until update-prices or `swelterctl set` replaces them.
variables:
  croissant: 3.20
  porridge: 5.50
  eggs: 7.80
  pancakes: 8.50
  soup: 6.50
  soup_name: Roast tomato
  toastie: 7.20
  bowl: 9.80
  tart: 8.40
  espresso: 2.60
  flat_white: 3.80
  tea: 3.00
  news: Bring your own cup and save 30 cents  •  Live music on Fridays from four  •  Ask us about oat and soya milk

x-times:
  - &breakfast {hours: 06:30-11:30}
  - &lunch {hours: 11:30-18:00}

x-steam: &steam
  maps: {haze: steam.svg}
  haze: {preset: wave, amplitude: 0.01, frequency: 50, speed: 2.5}

zones:
  # The prices are in overlays, so a new price redraws only the lettering.
  menu:
    width: 62.5%
    height: 91.667%
    defaults: {background: "#fbf1df", transition: fade}
    slides:
      - name: breakfast
        when: *breakfast
        overlays:
          - {svg: breakfast-menu.svg, width: 100%, height: 100%, fit: contain}
      - name: lunch
        when: *lunch
        overlays:
          - {svg: lunch-menu.svg, width: 100%, height: 100%, fit: contain}
          - {svg: sold-out.svg, width: 100%, height: 100%, fit: contain, when: {if: soup_sold_out}}

  # A folder of your own photographs can go here: `- photos/`.
  pictures:
    anchor: top-right
    width: 37.5%
    height: 91.667%
    when: *open
    defaults: {fit: cover, duration: 8s, transition: drip}
    slides:
      - {image: pictures/coffee.svg, <<: *steam}
      - {image: pictures/pancakes.svg, when: *breakfast}
      - {image: pictures/soup.svg, when: {<<: *lunch, unless: soup_sold_out}, <<: *steam}
      - pictures/cake.svg

  ticker:
    anchor: bottom-left
    width: 90%
    height: 8.333%
    when: *open
    defaults: {background: "#2e1d17"}
    overlays:
      - {text: "${news}", scroll: 110, font: Inter Medium, size: 38, color: "#fbf1df", background: transparent}

  clock:
    anchor: bottom-right
    width: 10%
    height: 8.333%
    when: *open
    defaults: {background: "#f5c560"}
    overlays:
      - {text: "${time:%H:%M}", font: Inter Bold, size: 42, color: "#2e1d17", background: transparent}

# Shown if the screen is switched on out of hours, when no zone is scheduled.
fallback: closed.svg
