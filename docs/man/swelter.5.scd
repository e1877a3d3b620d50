swelter(5)

# NAME

swelter - the config of a Swelter show

# DESCRIPTION

A config is YAML in UTF-8, so JSON works too. Paths are relative to the file
that they are in. It needs *slides* or *zones*, and all else is optional.

```
defaults: {duration: 8s, transition: doom}
variables: {soup: Tomato}
slides:
  - poster.png
  - folder: photos
    background: blur
    maps: auto
    parallax: true
  - image: desert.jpg
    fit: cover
    maps: desert.maps.png
    haze: heat
    parallax: true
    overlays:
      - {svg: title.svg, y: 40%, width: 60%, behind: true}
  - video: advert.mp4
    when: {days: mon-fri, hours: 11:00-15:00}
overlays:
  - {text: "${time}", anchor: top-right}
  - {text: "Soup: ${soup}", anchor: bottom, scroll: 120, background: "#000a"}
```

Keys and words may be in any letter case, with *-* or *\_*, and in British or
American spelling. An unknown or repeated key is an error, but keys that start
with *x-* are ignored, as a place for YAML anchors.

# VALUES

_switch_
	*true*, *yes* or *on*; *false*, *no* or *off*.

_time_
	*10*, *10s*, *1.5 s*, *500ms*, *1m30s*, *2 min* or *1h*. A bare number is
	seconds. A decimal comma works in any number.

_length_
	Pixels on a screen whose shorter side is 1080, or a percentage: of the
	screen's width for *x* and *width*, of its height for *y* and *height*, and
	otherwise of its shorter side.

_share_
	A number such as *0.3*, or *30%*.

_colour_
	A CSS name, *rgb()*, *hsl()*, or hex digits in quotes, such as *"#000a"*.

# TOP LEVEL

*slides*
	A list of slides. A bare path is a picture, a clip, a PDF or a folder.

*defaults*
	Slide keys for every slide that does not set them itself.

*overlays*
	A list of overlays above every slide and transition.

*zones*
	Parts of the screen with playlists of their own; see *ZONES*.

*fallback*
	A slide, a folder or a list, for when no slide can play. Without one, a card
	says why.

*variables*
	Names and their values, kept as typed: 4.20 stays 4.20.

*sources*
	Files and URLs with data for texts and tables; see *SOURCES*.

*include*
	More config files; see *INCLUDE*.

*display*
	The display keys for every output.

*outputs*
	By connector name, as *swelter outputs* lists them: display keys, and
	*slides*, *zones* or *overlays* that replace the top-level ones. Other outputs
	mirror the show.

*shuffle*: _switch_
	Play the slides in a new order each round. A round is one pass through a playlist.

*sync*: _switch_
	Follow the time of day, so that several boxes agree; see *SYNC*.

*proof_of_play*: _switch_
	Write a journal entry for each slide that a real display has shown. On by
	default.

*input*
	See *INPUT*.

# SLIDES

*image*, *video*, *folder*: _path_
	At most one; with none, the slide is its overlays on its background. A file is
	known by its content, whichever key names it; see *FILES AND FOLDERS*.

*table*
	A board made from a spreadsheet, which fills the slide or lies over its picture;
	see *TABLES*.

*name*
	Unique. The default is the file's name, or its path within its folder. A PDF's
	pages are _menu.pdf#2_, a named folder's files are _name/file_, and a repeat
	gains " (2)".

*duration*: _time_
	10 s by default, including the transition into the slide. A clip plays for
	its own length. With a duration on its own slide, it loops or is cut; that of its
	folder or of *defaults* does not count.

*fit*
	*contain* (the default), *cover*, *stretch*, or *none* for the picture's own
	pixels.

*crop*
	What a *cover* fit keeps: *centre* (the default), a point of the picture
	such as [70%, 40%], which goes as near the middle as it can, or *auto* for the subject.
	That is found by the depth map if there is one, and by skin, colour and detail.

*background*: _colour_ or *blur*
	Behind transparency, and in the bars. The default is black.

*lighter_copy*: *auto*, *always* or *never*
	Whether a clip plays from a copy that is easier to decode. With *auto*, the default,
	a copy is made if the box is too slow; see _formats.md_.

*transition*
	The way into this slide; see *TRANSITIONS*.

*maps*, *haze*, *parallax*, *zoom*, *grain*
	See *EFFECTS*.

*overlays*
	A list of overlays that belong to the slide and melt with it.

*zones*
	Zones that belong to the slide and melt with it; see *ZONES*.

*when*
	See *SCHEDULES*.

*hidden*: _switch_
	Show it only by *goto* or an alert. After its duration the loop goes on.

*hardware_decoding*: _switch_
	Decode clips through VA-API or V4L2. Off by default, and untried on real hardware;
	see _formats.md_.

*recursive*: _switch_
	Include a folder's subfolders.

*every*: _N_
	Play on the first round, and then once in every _N_ rounds, up to 100. If only one
	slide is left to play in those rounds, it stays on screen.

*take*: _N_
	Play only a folder's next _N_ files each time. A PDF counts as one, and files that
	are hidden, broken or not scheduled are passed over. A restart begins again at the first.

*order*
	Of a folder's files: *name* (the default), *oldest*, *newest* or *shuffle*. Age goes
	by the date taken, or else the date changed. A large folder plays while its dates
	are being read.

*label*
	Any text, which need not be unique. It goes into proof of play.

A show's first slide, and a playlist of one slide, have no transition.

# FILES AND FOLDERS

_formats.md_ lists the pictures, documents and clips that play. A PDF or a TIFF
is one slide a page. Clips need the package *swelter-video*, and are silent. A damaged
clip ends its slide early.

Each file in a folder is a slide with the folder's keys, and Swelter notices changes.
Files play in natural order, 2 before 10. An absent folder counts as empty. A name with
accents is found in either Unicode form, such as a Mac's.

These files are left out. To play one, rename it.

- Hidden files, metadata (sidecar) files, unfinished downloads, and system files such as _Thumbs.db_ or _#recycle_.
- A RAW file beside its JPEG.
- The clip of a Live Photo: _x.mov_ beside _x.jpg_. Beside a HEIC file or a name such as _IMG\_1.jpg_, also _x.mp4_, _x\_HEVC.mov_ and similar names. A clip of over 5 seconds does play, except beside an iPhone's _IMG\_1.HEIC_.
- Maps. _x.maps.png_, _x.depth.png_, _x.haze.png_ and _x.occlusion.png_, with any extension, belong to _x.jpg_. So do names such as _x.jpg.depth.png_. A map with no picture gets a warning.

A folder may hold _playlist.yaml_, with a *format* of 1, *defaults* and *slides*. Its
slides play first, in that order, and then the other files. While it is broken, its last
good version plays. For its slides:

- The folder's keys and *when* apply. A slide's own *overlays* replace the folder's.
- They need no file, can name only files inside the folder, and have no zones.
- *every* counts the rounds of the folder.
- A file that one uses, such as a logo, is not a slide itself. A listed file that is gone is skipped.

# TABLES

```
slides:
  - table: menu.csv
  - table: {source: menu.csv, title: Lunch, theme: chalk, where: {meal: lunch}, currency: "£"}
  - {image: beans.jpg, fit: cover, zoom: true, table: drinks.csv}
```

A *table* is a file, a source's name, or a mapping of the keys below. As an overlay it is
a translucent panel, which fills the screen inside its margin unless it has a *width* or a
*height*. In *defaults* it gives the keys that later tables start from.

The headers say what each column is, in any letter case:

- *name*, *item*, *dish* or *product*; and *size*, which goes after it in brackets.
- *price*, or several such as _price small_ and _Large price_, whose other words become the headings. _small_, _medium_, _large_, _regular_, _glass_, _bottle_ and _pint_ are prices too, but _cost price_ is not.
- *section* or *category*. An empty cell continues the section above. Without this column, if the first row has only a name, every such row is a heading.
- *description*.
- *tags*, *allergens* or *dietary*.
- *sold out* and *hidden*, which are true unless the cell is empty, a dash, 0, or *no* or *false* in a European language.

A table is a menu if it has a name and a price, or a name and only the columns above, or
prices and just one other column. A menu leaves other columns out. Anything else is a
plain grid, such as a timetable. *swelter check* says which it is, and what is left out.
A feed shows its titles and descriptions, and a calendar its times, titles and places.

The text grows to fill the board. What does not fit at the smallest *size* goes to
further pages, and the slide lasts until all have been shown. A table with no rows, or whose
source is stale or has never been read, is skipped.

*source*, *file*
	A file, or a name from *sources*. In JSON, a path to a list may follow, as in
	_weather.days_. A file is also a source itself, named _menu_ for _menu.csv_.

*encoding*
	Of a file, as in *SOURCES*.

*where*
	Only the rows with these values, such as *{meal: lunch}*, compared as by *is* in
	*SCHEDULES*. A value may have variables: *{day: "${time:%A}"}*.

*columns*
	A mapping from the file's headers to what they are, such as
	*{Gericht: name, Glas: price glass, Cost price: none}*; a word that is none of those above
	becomes a grid's heading. Or a list of the only columns to show, in order, each of which
	may be such a pair.

*limit*: _N_
	Only the first rows.

*duration*: _time_
	Of each page. The default is the slide's, or 10 s outside a slide.

*theme*
	*paper* (the default), *chalk*, *night*, *clean* or *diner*.

*title*, *subtitle*, *footer*
	These and the next three may have variables.

*empty*
	Words to show when there are no rows, instead of skipping the table.

*sold_out*
	The words in place of a price; "Sold out" by default.

*currency*
	Without it, a price is shown exactly as typed. With *"£"*, a bare number gains that sign and
	4.5 becomes £4.50, and 12 beside it £12.00; with *"# €"*, the number takes the place of the *#*. A comma or a point
	is never changed, nor is a price with anything else in it.

*logo*, *backdrop*: _path_
	Pictures: one by the title, in its own colours, and one that is shown faintly behind the whole board.

*color*, *heading_color*, *accent*, *background*, *font*, *heading_font*
	In place of the theme's. A panel is 86% opaque, unless *background* has an alpha.
	Other scripts need their fonts, such as _fonts-noto-cjk_. A table
	whose names mostly run from right to left is mirrored.

*size*: _length_
	The smallest size of a name; 32 by default. Only an item that is taller than a column,
	or a grid that would have to break words, is set smaller.

A variable overrides one cell, whether or not the file has its column:
*swelterctl set "menu.Flat white.sold out=yes" --until 18:00*. Of two with one name,
_menu.Curry.Chicken.sold out_ is the one in that section, and
_menu.Latte.Large.sold out_ the one of that size.

# SOURCES

```
sources:
  menu: {file: menu.csv, encoding: windows-1252}
  news: {url: "https://example.org/rss", every: 15m, stale: 6h}
zones:
  menu: {height: 90%, slides: [{table: menu}]}
  news: {y: 90%, height: 10%, overlays: [{text: "${news.title}", scroll: 120}]}
```

A source is read again when it changes. While it is broken or half written, its last
good content stays, and *swelterctl status* names the row or line. That content is kept
through a restart, except for a file that is a calendar or has *stale*. A file that has
lost its header, or a column that a table names, counts as broken.

*file*, *url*
	Exactly one, or just that value in place of the mapping. *swelter-fetch*(1) fetches the
	URLs, so that the daemon stays off the network.

*stale*: _time_
	Hide the content when it is this old. Its age counts from the file's last change, or the
	server's last good answer. By default it is never hidden.

*format*
	*auto* (the default), *csv*, *json*, *feed* or *calendar*.

*encoding*
	For text that is not UTF-8, such as *windows-1252* or *utf-16*.

*days*: _N_
	Of a calendar, from today; 1 by default.

*every*, *timeout*, *header_file*, *ca*
	For a *url*: how often to ask (15 min), how long a fetch may take (30 s), a file of secret
	_Name: value_ headers, and a file of the certificates to trust instead of the system's.

A CSV file may have commas, semicolons or tabs, title rows above its header, and empty
rows and columns. A row with more cells than the header is refused. In a file with
commas, put _4,50_ in quotes, as spreadsheets do. Without them it is refused, or misread
if the next column also has numbers. Swelter cannot detect a file that is cut off at the
end of a row, or in its last cell. An apostrophe that keeps a cell from being a formula,
as in _'+0.50_, is dropped. Save an _.xlsx_ or _.ods_ file as CSV.

JSON keeps its numbers as typed.

An RSS or Atom feed has the columns _title_, _description_, _date_, _link_, _author_ and _category_,
with any HTML turned into plain words.

An iCalendar file has _day_, _date_, _time_, _start_, _end_, _title_, _location_, _description_ and
_status_, which is _past_, _now_ or _later_. Its rows are the events of the day, in the box's time zone,
with recurrences and their exceptions. Private and cancelled events are left out. EXRULE, changes
to "this and future" events, and rules that are not Gregorian are not followed.

# INCLUDE

*include* is a file or a list of them, which are configs too. Later ones override earlier ones, and the
file that includes them overrides them all. Mappings merge key by key; a list, a *when*, a source
and an empty mapping replace the earlier one whole. A name may have *${hostname}* in it. A file
that may be absent is written as a mapping of *file* and *optional*: true. Changes to each file take effect.
Files that include each other are refused.

# TRANSITIONS

A *type* alone, or a mapping of these:

*type*
	*melt* (the default), *doom*, *drip*, *fade* or *cut*. In a *drip*, the new slide
	pours over the old one like thick paint, which suits photographs.

*duration*: _time_
	Stretch the whole motion to this. Without it, a fade takes 1 s and a drip
	2.8 s. A transition that is longer than its slide is sped up to fit.

*direction*
	For *melt*, *doom* and *drip*: *down* (the default), *up*, *left* or *right*.

*seed*
	A whole number that gives other patterns. They differ from round to round, and
	are the same on every run and every machine.

*column_width*, *spread*, *roughness*, *speed*
	For *melt*, in pixels on a screen 1080 high: a column's width (2), the longest
	wait (100), twice the largest step between neighbours (50), and the fall in a
	second (360).

*smooth*: _switch_
	For *doom*. Off keeps the original's 35 steps a second.

# EFFECTS

_effects.md_ has pictures and formulas.

*maps*
	*auto* works out a photograph's depth; see *AUTOMATIC DEPTH*. *none* cancels a
	default. Or one picture, whose red is depth, green is haze and blue is occlusion. Or a mapping of
	*depth*, *haze* and *occlusion*, each a path or a mapping of *file*, *channel*
	(*grey*, *red*, *green*, *blue* or *alpha*) and *invert*. There, *depth* can be
	*auto* too.

*haze*
	A switch, a preset, or a mapping of *preset* (*heat*, the default, *wave*,
	*jet*, *flame*, *water*, *steam* or *none*), *amplitude* (up to 0.02), *frequency*
	(up to 1000), *speed* (-200 to 200), *area*, for water *horizon* (a share; 50%),
	and for steam *opacity* (a share; 70%).

	An *area* is a soft ellipse that is used as a haze map: a mapping of *x* and *y*,
	its centre (50%), *width* (30%) and *height* (50%), in shares of the whole picture
	before it is cropped. It may be a list of up to eight. A haze map overrides it.

*parallax*
	A switch, a *path*, or a mapping of the five keys below.
	Where two defaults are shown, the first is for your own map, and the second for *auto* depth.

*strength*: 0.015; *auto*
	Up to 0.1. *auto* is 0.03, and less for a picture with many edges or between bars.

*focus*: 0; *auto*
	The depth that stays still, from 0 (far) to 1. *auto* is the subject's.

*layers*: off; on
	Cut the picture into layers by depth, so that near things keep their shape and
	pass in front of far ones. A clip moves without layers.

*overscan*: off; on
	Enlarge the picture by a few percent, so that its border never comes into view.
	That much is lost on each side, also with *fit: contain*.

*path*: *sway*
	How the camera moves while nobody steers it: *sway*, *orbit*, *push* (toward the
	subject, through the slide's time, and back if it stays longer)
	or *random* (a drift of the slide's own).

*grain*: _share_ or _switch_
	Film grain on the picture. On is 0.05, which is gentle.

*zoom*
	A switch, or a mapping of *from* (1) and *to* (1.1), each from 1 to 2, and
	*toward*, a point of the picture such as [70%, 40%]. It runs through the slide
	and the transition out of it. Overlays do not zoom.

# AUTOMATIC DEPTH

*maps: auto* needs the package *swelter-depth* and a model; see *MODEL* in
*swelter*(1). Without them a photograph plays flat (with no depth), and *swelterctl status* says what
to install. A picture's depth is the first of these that there is:

- A map beside it, such as *swelter maps* writes. For a slide that is one file, that is _x.depth.png_ or _x.jpg.depth.png_.
- A map in the cache, which knows pictures by their content.
- The depth that a phone stored in a HEIC file. That in a JPEG is not read.
- The model's estimate, aligned with the picture's edges.

Posters, screenshots, text, pictures with transparent parts, SVG, PDF and clips stay
flat, unless a map lies beside them. Text is recognised by its sharp, straight edges,
so this can go wrong. Then give its slide *maps: none* and no parallax, or
put a map of your own beside it. A black one keeps it flat.

Maps are made one at a time, with spare processor time: first
for the slides that are due, and then for the rest of the show. Until its map is
ready a slide plays flat, and then its depth fades in.

# OVERLAYS

*svg*, *image*: _path_; *text*, *qr*: _text_; *table*
	Exactly one. Empty text draws nothing. A slide whose overlay file cannot be
	shown is skipped.

*anchor*
	The point of the overlay that goes to *x* and *y*: *center* (the default),
	*top*, *bottom*, *left*, *right*, *top-left*, *top-right*, *bottom-left* or
	*bottom-right*.

*x*, *y*, *margin*: _length_
	Without *x* or *y*, the overlay goes to the same point of the screen as its
	anchor, inside *margin* (3%).

*width*, *height*: _length_
	Given one, a picture keeps its shape; given neither, its own size counts as a
	length. Text wraps at its width and shrinks to fit its height. A QR code is
	216 by default.

*fit*
	For a picture with both *width* and *height*: *stretch* (the default), *cover*,
	which crops it, *contain*, or *none* for its own size, cropped. One that comes
	out smaller keeps to its anchor.

*radius*: _length_
	Round a picture's corners. A percentage is of the picture's shorter side, so
	50% makes a square picture round.

*opacity*: _share_
	The default is 1.

*behind*: _switch_
	Pass behind what is white in the slide's occlusion map, or with *auto* depth and no
	such map, behind the subject of a still picture. The overlay itself stays still.

*depth*: _share_
	Lie in the scene at this depth, from 0 (far) to 1: move with the parallax, and pass
	behind all that is nearer. A ticker only passes behind. Under zones it counts as
	*behind*.

*haze*: _share_
	Shimmer with this much of the slide's haze, whatever its haze map.

*scroll*
	Pixels a second, for a ticker. Text runs on one line, through a window of
	*width* or else across the whole screen, and rightward if its script does. A
	ticker does not shimmer.

*when*
	See *SCHEDULES*.

*tap*
	A command, as in *INPUT*.

*font*, *size*, *color*, *background*, *align*
	For text: a family with optional styles, such as *Inter Bold*; a length (48);
	two colours; and *left*, *center*, *right* or *auto*, which follows the anchor.
	Without a background, text has a soft outline that keeps it legible on any
	picture; *transparent* turns that off. A QR code takes the two colours.

# ZONES

A zone is a rectangle with a playlist and a clock of its own. It can show all
that a screen can, but no zones. *zones* is a mapping of names to zones, at the
top level, under an output, on a slide or in *defaults*.

```
zones:
  menu: {width: 66%, height: 90%, slides: [menu.svg]}
  photos:
    x: 66%
    width: 34%
    height: 90%
    defaults: {fit: cover, transition: drip}
    slides: [food/, promo.mp4]
  ticker:
    y: 90%
    height: 10%
    defaults: {background: maroon}
    overlays: [{text: Fresh bread every morning, scroll: 120}]
```

*anchor*, *x*, *y*, *width*, *height*, *margin*
	As for an overlay, but *anchor* is *top-left* by default, *margin* is 0, and the
	size is that of the whole screen inside the margin. So a zone with an *x* needs
	a *width* too.

*radius*: _length_
	Round its corners. A percentage is of the zone's shorter side.

*slides*, *fallback*, *overlays*
	As at the top level, but the zone's own. Without *slides*, a zone is its
	overlays on the *background* of its *defaults*: one slide, named as the zone is.

*main*: _true_
	This zone plays the top-level *slides* and *fallback*, which keep the top-level
	*defaults*, and the screen has none. So an included file can lay out a config's
	slides. One top-level zone can be main. It takes no *slides* or *fallback* of its
	own, and those slides can have no zones. An output with its own *zones* keeps the
	slides. *next*, *previous*, *goto*, *pause*, *resume*, *toggle* and *list* go to
	this zone unless they name another; *status* needs *--zone* to give its slide.

*defaults*, *shuffle*
	These start from the top level's. A zone does not inherit *image*, *video*,
	*overlays*, *zones* or any *maps* but *auto* from those defaults.

*when*
	The zone is absent outside this schedule; see *SCHEDULES*.

*tap*
	A command, as in *INPUT*, such as *next --zone photos*.

Inside a zone, fits and percentages are of the zone. Pixels stay those of the
screen, so text of size 48 is equally large everywhere. A transition treats the
zone as a small screen.

From the bottom up lie the slide's picture, its *behind* overlays, its zones, the
screen's zones, the slide's other overlays and the screen's overlays. Zones are
opaque, and lie in the order written. With no *slides*, the screen is black between
its zones. A first zone such as *back: {defaults: {background: ivory}}* gives it a
colour. An output with *slides* of its own still has the top-level zones, unless it
has *zones: {}*.

A slide's zones stand still while it is away, and go on from there when it
returns. Slides that have their zones from *defaults*, or from one folder, share
them, so those zones play on from slide to slide.

A zone whose slides are not scheduled is absent. So is one with nothing that can be
shown, if a picture lies beneath it; otherwise a card in it says why. The top-level
*fallback* plays on a screen without *slides* only while all its zones are absent,
so give a ticker or a background zone the *when* of the others, or give each zone
a *fallback* of its own.

Zones that appear together wait for each other, and at the start for the slide
beneath them, but for no more than a second.
After that, a slow or bad file holds up only its own zone, unless eight files are
stuck on one file system. A command changes the
place of a zone that is absent, but does not bring it on screen.

# VARIABLES

*${name}* is replaced in *text*, in *qr*, and in the text of SVG overlays and SVG
slides. A name has letters, digits, *\_*, *-* and *.*, and an unset one is empty.
A value is always plain text: never markup, and never expanded again.

Built in are *${time}*, *${date}*, *${time:*_FORMAT_*}* as in *strftime*(3),
*${hostname}* and *${slide}*. A *$* before anything but *{* is itself, so
*$${price}* shows $4.20, and *${$}* is a *$* too. Dates have the words and the order of the
locale in *LANG* or *LC_TIME*, which must be installed: *dpkg-reconfigure locales*.
Without it they are in British English, and *swelterctl status* says so.

A source's name gives its content. Letter case, spaces and punctuation do not matter:

- *${weather.current.temperature}* is a field, and *${weather.days.0.high}* counts from 0.
- *${weather.current.temperature:round}* is the nearest whole number.
- *${menu.Flat white.price}* is a cell of the row with that name or first cell.
- *${news.title}* is a whole column, joined with bullets, as far as 4096 bytes go.

*${photo.title}*, *${photo.description}*, *${photo.author}*, *${photo.place}*, *${photo.date}* and
*${photo.date:*_FORMAT_*}* are those of the slide's picture, from its XMP, IPTC or EXIF. The text of
_x.txt_ beside _x.jpg_, in UTF-8, is its description.

A variable of the same name overrides any of these. If a value is empty, the separator
before it is left out too. So is a line whose values are all empty.

# SCHEDULES

A *when* is a mapping of these, all of which must hold, or a list of such
mappings, of which any one must. A slide leaves at the moment when its time ends.

*days*
	Such as *mon-fri*, *[sat, sun]* or *weekends*.

*hours*
	Such as *07:00-22:00* or *9am-5pm*, or a list. The start is included and the
	end is not. A period past midnight belongs to the day on which it starts, and
	equal times mean 24 hours. What could mean two things, such as *9-5*, is refused.

*from*, *until*
	Dates such as *2026-12-01*, both included. With a local time, as in *2027-01-02T09:00*,
	it starts or ends at that minute.

*yearly*
	Month and day, such as *12-25* or *12-01 to 01-06*, or a list.

*except*
	Dates to leave out, or ranges such as *2026-12-24 to 2026-12-26*.

*if*, *unless*
	A variable's name. One that is unset, empty, *no*, *n*, *off*, *false*, *f* or
	a zero such as *0* or *0.00* is false, in any letter case. All else is true. A source's
	name is true while it has rows and is not stale.

*is*
	Variables and the values that they must have, such as *{region: north}* or
	*{hostname: [leeds-1, york-2]}*, in any letter case. A variable that lists several with
	commas matches each of them, and *true* and *false* match all the ways to write those.

Schedules follow what the local clock reads, also when it is set or its time
zone changes; durations do not. When daylight saving skips an hour, the minutes in it
never come, so 01:30-03:00 starts when the clock jumps to 02:00. When it repeats
an hour, they hold both times.

A clock before 2026 counts as unset, as on a box with no battery. Until it is set,
slides and overlays that depend on the clock do not play, and the display is on.
A time given with *--clock* is always believed.

# DISPLAY

*mode*
	Such as *1920x1080* or *1920x1080@60*. The default is the panel's preferred
	mode, but 1080p at 50 to 60 Hz on a 4K panel. With no preferred mode, a smooth
	rate counts for more than size. A mode that the display does not offer is
	logged, and the default is used.

*rotate*
	The picture turns clockwise by *0*, *90*, *180* or *270*, on top of any
	orientation that the panel reports. Touch follows.

*when*
	The display is off, and nothing is drawn, outside this schedule.

*cec*
	With *true*, the television follows the display's power over HDMI-CEC, and
	switches to this input when it comes on. The keys of its remote count as
	*keys* under INPUT. The default is *false*.

*wall*
	This screen is the tile at *column* and *row*, counted from 1, of *columns* by
	*rows* (up to 16 each). *bezel* is the length hidden between two tiles,
	measured on one of them. Everything else counts the wall as one screen.

# SYNC

With *sync*, the place in the loop is Unix time modulo the loop's length. The
shuffle, the melt patterns, the effects, the drift and the tickers follow from the
clock too, so boxes with the same show and the same time agree.

The loop is the slides that are scheduled now, so it may jump when a schedule changes. A
table's pages share its slide's *duration*. Give each box the same files, with their
dates if *order* goes by those. A clip that a box cannot open counts there as its
*duration*. During any other broken file's time, the picture before it stays. A slide
that loads late starts where the other boxes are. Each zone has its own loop; that of a
slide's zone counts only the time that the slide is up.

*next*, *previous* and *goto* show their slide for its duration on this box, which
then rejoins the others. *pause* holds this box's slide, and *resume* rejoins.

# INPUT

*input: false* turns it off. A mouse or a finger steers the parallax. The values
of *keys* and *touch* are *swelterctl*(1) commands, and each mapping replaces its
defaults.

*keys*
	By the key's name, which *swelterctl watch* prints. By default *right* and
	*pagedown* are *next*, *left* and *pageup* are *previous*, and *space* is
	*toggle*.

	With *cec*, a television's remote has the arrows, the digits, *enter* (OK),
	*esc* (Back), *red*, *green*, *yellow*, *blue*, *play*, *pause*, *stop*,
	*channelup*, *channeldown* and others. A key that is held counts once. It
	commands only that television's screen, if the adapter says which that is.

*touch*
	*tap*, *swipe-left* (*next* by default), *swipe-right* (*previous*),
	*swipe-up* and *swipe-down*. A mouse's left button counts as a finger. A device
	that udev ties to a connector with WL_OUTPUT commands only that screen.

*idle*: _time_
	This long after the last touch or key, a pause made by one ends. The default
	is 60 s, and 0 is never.

```
input:
  keys: {right: next, "1": goto menu}
  touch: {tap: toggle}
slides:
  - image: welcome.png
    overlays: [{text: Menu, anchor: bottom, tap: goto menu}]
  - {name: menu, image: menu.png, hidden: true}
```

# LIMITS

- A config: 4 MiB, 32 levels, 1000 anchors, a million values with aliases written out.
- Included files: 64, and 8 MiB with the folders' playlists.
- Sources: 64, and 32 more in folders' playlists; each of 8 MiB, a million values and 20,000 rows, items or events.
- A table: 2000 rows after *where*, 23 columns, and 2000 bytes in a cell. A feed's are cut there.
- A list: 10,000 slides, 200 overlays, 1000 variables.
- Zones: 16 on a screen and 16 on a slide, and 256 in a config. Of each 16, eight
  can play clips or animations at once. A config that always asks for more is
  refused. Otherwise the further clips are skipped, and *status* says so.
- A folder: 200,000 files.
- A picture: 256 megapixels and 1 GiB; a PDF 2000 pages.
- An SVG: 128 MiB, 32 MiB from entities, and 128 fonts of its own.
- A clip: 8K.
- A ticker: 140 megapixels, which is about 4,000 letters at size 200 on a 1080p
  screen; more is an error. At any size it is cut short at 500,000 pixels.
- Decoding one file: 1.5 GiB of memory, and 30 s (see *swelter*(1)).
- Haze or parallax: 250 pixels of displacement each.

# SEE ALSO

*swelter*(1), *swelterctl*(1), *swelter-fetch*(1), the _.md_ guides in _/usr/share/doc/swelter/docs_, and
the examples in _/usr/share/swelter/examples_.
