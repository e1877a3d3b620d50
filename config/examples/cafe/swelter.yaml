# A menu board. Edit menu.csv in any spreadsheet; the screen follows when it is saved.
#
#   swelter render swelter.yaml --clock 2027-03-01T08:00 -o breakfast.png
#   swelterctl set "menu.Flat white.sold out=yes" --until 18:00

display: {when: {hours: 06:30-18:00}}
defaults: {table: {source: menu.csv, theme: chalk, currency: "£", footer: "V vegetarian · VG vegan · GF gluten-free"}}
zones:
  menu:
    width: 65%
    slides:
      - {name: breakfast, table: {title: Breakfast, where: {meal: breakfast}}, when: {hours: 00:00-11:30}}
      - {name: lunch, table: {title: Lunch, where: {meal: lunch}}, when: {hours: 11:30-24:00}}
  pictures:
    {anchor: top-right, width: 35%, defaults: {fit: cover, duration: 8s, transition: drip},
     slides: [{image: coffee.svg, maps: {haze: steam.svg}, haze: {preset: wave, amplitude: 0.01}}, pictures/]}
