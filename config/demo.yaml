# The demo show. Preview it with:
#   swelter run config/demo.yaml --backend pipe | mpv -
# and change a price while it plays:
#   swelterctl set burger=9.90

variables:
  cabin: 89
  burger: 12.50
  skewers: 11.00
  ribs: 18.50
  corn: 5.00
  special: Any burger, fries and a cold drink
  special_price: 15

slides:
  - name: desert
    image: ../assets/demo/desert.svg
    maps: ../assets/demo/desert.maps.svg
    fit: cover
    duration: 8s
    transition: doom # a transition leads into its slide, so this one melts the level-end screen
    haze: {preset: heat}
    parallax: {strength: 0.02, focus: 0.1}
    overlays:
      - {svg: ../assets/demo/desert-title.svg, x: 50%, y: 29%, width: 77%, behind: true, haze: 0.3}
      - {svg: ../assets/demo/desert-tagline.svg, x: 50%, y: 9%, width: 42%}

  - name: lake
    image: ../assets/demo/lake.svg
    maps: ../assets/demo/lake.maps.svg
    fit: cover
    duration: 8s
    transition: {type: melt, speed: 600}
    haze: {preset: water, horizon: 62%}
    parallax: {strength: 0.015, focus: 0.2}
    overlays:
      - {svg: ../assets/demo/lake-title.svg, anchor: top-left, x: 10%, y: 8%, width: 45%, behind: true}

  - name: grill
    image: ../assets/demo/grill.svg
    maps: ../assets/demo/grill.maps.svg
    fit: cover
    duration: 10s
    transition: {type: melt, column_width: 12, spread: 260, roughness: 90, speed: 800}
    haze: {preset: flame}
    parallax: {strength: 0.01, focus: 0.2}
    overlays:
      - {svg: ../assets/demo/grill-menu.svg, anchor: left, x: 5%, y: 50%, width: 40%}

  - name: level-end
    image: ../assets/demo/level-end.svg
    maps: ../assets/demo/level-end.maps.svg
    fit: cover
    duration: 6s
    transition: doom
    haze: {preset: wave, amplitude: 0.003, frequency: 140, speed: 4}
    overlays:
      - {svg: ../assets/demo/level-end-tally.svg, x: 50%, y: 50%, width: 100%}
