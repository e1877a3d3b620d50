# A menu board on a screen that stands upright. The menu follows the time of day.
#
#   swelter render swelter.yaml --clock 2027-03-01T08:00:00 -o breakfast.png
#   ./update-prices prices.csv        # while the show runs
#   swelterctl set soup_sold_out=yes

display:
  rotate: 90 # 270 if the picture is upside down
  when: {hours: 06:30-18:00} # the screen is off overnight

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

defaults:
  transition: {type: melt, column_width: 6, speed: 900}
  background: "#fbf1df"

# The prices are in overlays, so a new price redraws only the lettering.
slides:
  - name: breakfast
    image: breakfast.svg
    when: {hours: 06:30-11:30}
    maps:
      haze: {file: steam.haze.svg}
    haze: {preset: wave, amplitude: 0.007, frequency: 90, speed: 2.5}
    overlays:
      - {svg: breakfast-menu.svg, x: 50%, y: 50%, width: 100%}

  - name: lunch
    image: lunch.svg
    when: {hours: 11:30-18:00}
    maps:
      haze: {file: steam.haze.svg}
    haze: {preset: wave, amplitude: 0.007, frequency: 90, speed: 2.5}
    overlays:
      - {svg: lunch-menu.svg, x: 50%, y: 50%, width: 100%}
      - svg: sold-out.svg
        anchor: right
        x: 94%
        y: 52.3%
        width: 26%
        when: {if: soup_sold_out}

overlays:
  - text: "${time:%H:%M}"
    anchor: bottom
    font: Inter
    size: 36
    color: "#765a4a"
    background: "#fbf1df"

# Shown if the screen is switched on out of hours.
fallback: closed.svg
