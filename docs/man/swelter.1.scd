swelter(1)

# NAME

swelter - digital signage straight on the display

# SYNOPSIS

*swelter run* [_SHOW_] [_OPTION_]...++
*swelter render* _SHOW_ *-o* _OUT_ [_OPTION_]...++
*swelter check* [_SHOW_] [*--strict*] [*--every-file*] [*--clock* _ISO8601_] [*--cache* _DIR_]++
*swelter schedule* [_SHOW_] [*--date* _DATE_] [_OPTION_]...++
*swelter outputs*++
*swelter maps* _PICTURE_|_FOLDER_... [*--force*]++
*swelter model install* [_NAME_|_FILE_|_URL_] [*--sha256* _HEX_]++
*swelter model list*++
*swelter model remove* [_NAME_]

_SHOW_ is a config file (see *swelter*(5)), a folder of pictures or one picture.
The default is _swelter/swelter.yaml_ under the system's config folder. Every
command takes *--help* and *--version*. Those with a _SHOW_ also take *--hostname* _NAME_, to read it as
the box of that name would.

# RUN

Plays the show until SIGTERM or SIGINT, and takes commands from *swelterctl*(1).

The show is read again on SIGHUP, and whenever the config or a file that it
names changes. On network mounts that takes up to 20 seconds. A good config keeps
the place in the playlist. _deploying.md_ says what happens with a bad config, a bad slide
or another fault.

The first 4 KB that a decoding process prints are logged after *decoder:*
when it ends.

*--backend* *auto*|*kms*|*fbdev*|*headless*|*pipe*
	*auto*, the default, takes every connected display of every KMS card. It uses
	fbdev only while no KMS card exists, and with neither it waits. *headless*
	runs against a 60 Hz timer, as the output HEADLESS-1, and reads no input
	device. *pipe* does the same and writes Y4M to standard output, for a live
	preview: *swelter run show.yaml --backend pipe | mpv -*

*--device* _PATH_
	Use only this card or framebuffer.

*--size* __W__x__H__
	For *headless* and *pipe*. The default is 1920x1080.

*--socket* _PATH_
	Where to listen; see *swelter-protocol*(7).

*--state* _DIR_
	The state folder. The default is $STATE_DIRECTORY, else _swelter_ in
	$XDG_STATE_HOME.

*--cache* _DIR_
	Where depth maps, lighter copies of clips and fetched sources are kept. The default is
	$CACHE_DIRECTORY, else _swelter_ in $XDG_CACHE_HOME.

*--threads* _N_
	Threads to draw with. The default is one for each core, up to four.

*--cpu* *scalar*|*sse2*|*avx2*|*neon*
	The processor instructions to draw with. The default is the fastest available.
	All give the same picture.

# RENDER

Draws the show into files, through the same code as *run*. It shows what the
viewer sees, so *rotate* swaps the default size and turns nothing. A file that
the config names and that cannot be shown is an error; one that only lies in a
folder is skipped with a warning. At a time when the display is off, it draws the
slide and prints a note. It waits for depth maps. *--cache*, *--threads* and *--cpu*
are as above.

*-o*, *--out* _OUT_
	_x.png_, _x-%04d.png_ (numbered from 0), _x.gif_, _x.y4m_, or *-* for Y4M on
	standard output. Y4M is BT.709 from 1280 pixels wide or 577 high, else BT.601,
	as players assume.

*--size* __W__x__H__
	The default is 1920x1080.

*--at* _TIME_
	The first frame's time since the start of the show, or of *--slide*.

*--frames* _N_, *--length* _TIME_
	The default is one frame for _x.png_, and one whole loop for the others. With
	zones, that is the longest of their loops and the main one.

*--fps* _N_
	The default is 60. For a GIF it is 50, which is also the most.

*--output* _NAME_
	Use this connector's settings from *outputs*. If the config has *outputs* and
	none has this name, a warning says so.

*--slide* _NAME_
	Start the show with this slide, with no transition into it.

*--zone* _NAME_
	The slide of *--slide* is one of this zone. The whole screen is still drawn.

*--pointer* _X_,_Y_
	Hold the parallax here, each from 0 to 1, instead of drifting.

*--clock* _ISO8601_
	The wall-clock time of the first frame, such as 2026-12-26T07:00. The default
	is now; a synchronised show then starts at the beginning of its loop.

*--set* _NAME_=_VALUE_
	Set a variable. It may be repeated.

# CHECK

Opens every file that the show names, reports each problem on standard error as
_file_:_line_:_column_: _message_, and prints each playlist with its timing, as it
is now or at *--clock*. It says how each table was read, and which RAW files and clips of
Live Photos its folders leave out. Of a clip, only the first frame is decoded.

It also gives these warnings, which leave the exit status 0:

- SVG features that are not drawn, missing fonts and missing linked pictures.
- A map with no picture or of another shape, parallax with no depth map, and a missing depth model.
- A variable that nothing sets, a locale that is not installed, and an absent folder.
- A zone that reaches past the screen, and a zone or slides that are always covered.
- A key or touch command that names no slide or zone.

*--strict*
	Fail on a warning too.

*--every-file*
	Fail if a picture, PDF or clip in a folder cannot play, which is otherwise a warning.

A source with a *url* is read from the cache, here and in *render* and *schedule*. Run
*swelter-fetch --once* first, or on a screen give *--cache /var/cache/swelter*.

# SCHEDULE

Prints the plan for a day: each period with its slides, zones and scheduled overlays, or that
the display is off. Calendars are read for that day; other sources, and the
config's variables, are as they are now. *--set*, *--output* and *--cache* are as for *render*.

*--date* _DATE_
	Such as 2027-01-02, *tomorrow*, or *today*, which is the default.

# OUTPUTS

Lists the cards, their connectors and modes, and the framebuffers. It fails if
there is none.

# MAPS

Writes _x.depth.png_ beside each picture, and for a folder beside all the pictures in
it and its subfolders. Copy the maps along with the pictures, and *maps: auto* uses
them on a box that has no model. They are grey, with white near, and can be retouched.
A poster's is black. Pictures that differ only in their extension get
_x.jpg.depth.png_. A picture that is newer than its map gets a warning.

*--force*
	Also for the pictures that have a depth map already. It replaces _x.depth.png_,
	even if you painted that.

# MODEL

Manages the depth models of *maps: auto*. It comes with the package *swelter-depth*.
With *sudo*, a model is for the service. If that had no working model, it finds the new
one within ten seconds. Without *sudo*, a model is for your own *render*, *maps* and
*run*.

*install* [_NAME_|_FILE_|_URL_]
	The default, and the only name, is *depth-anything-v2-small*: 99 MB, under the
	Apache 2.0 licence, fetched from its hub at a fixed revision and checked against a
	fixed checksum. For a box that is offline, install it on another and give that
	_FILE_, whose path *list* prints. A model is run once before it is installed, and a
	failed install changes nothing. The one installed last is used, and the cached maps
	of another are made again at the next start or *swelterctl reload*.

	Any ONNX model with Depth Anything's interface will do: one picture in, as planes of
	32-bit floats with ImageNet's normalisation, and inverse depth out.

	The default model is untried; see _effects.md_.

*--sha256* _HEX_
	The checksum that the file must have. A _URL_ needs it.

*list*
	The models, and which is in use.

*remove* [_NAME_]
	The name may be left out if there is only one. Cached maps stay in use.

# ENVIRONMENT

For the service, set these with *Environment=* in *systemctl edit swelter*.

*SWELTER_SOCKET*
	The default for *--socket*.

*SWELTER_HOSTNAME*
	The default for *--hostname*.

*SWELTER_DEBUG*
	If it is 1, the log also shows each check for changes, each picture or clip that is
	loaded, and each worker that starts or stops.

*SWELTER_LOAD_SECONDS*
	How long one file may take to decode, from 1 to 3600. The default is 30. A depth
	map may take 30 times that in processor time.

*SWELTER_DEPTH_MODEL*
	A model's file, which overrides the installed ones.

*SWELTER_CACHE_MB*
	The most that the cached depth maps and lighter copies of clips may take together. The
	default of 512 holds about 1,500 maps, or at least 5 minutes of clips at 1080p. At the
	limit, a new file replaces those unused for longest, but not a copy that the show
	plays. A copy replaces no map that was used in the last three days. A map that no
	screen needs yet replaces no file used in that time. With no room left, no more maps
	are made in advance, and *status* says so.

*SWELTER_ONNXRUNTIME*
	The path of an ONNX Runtime library, 1.17 or later, to use instead of the packaged one.

*HF_ENDPOINT*
	A mirror of the model's hub.

*SWELTER_BUILD*
	A build folder whose decoders to use, instead of the installed ones.

*TZ*, *LANG*
	The time zone of schedules and clocks, and the language of dates.

# FILES

_/etc/swelter/swelter.yaml_
	The service's show.

_/var/lib/swelter/pictures_
	The folder that this show plays.

_/var/lib/swelter/state_
	The service's state folder. Its two files are JSON with a *format*,
	replaced atomically and only when they change. _state.json_ has the
	*variables* that were set and any *alert* (*text*, *slide*, *priority*, and
	*deadline* in microseconds since 1970). _last-config.json_ has the *path*
	(percent-encoded) and *text* of the last config that loaded. That is format 1.
	Format 2, which is written only when needed, adds *timed* to the first (a *value* and
	a *deadline* for each name) and *parts* to the second (the text of each included
	file and playlist, by path). A file that
	cannot be parsed is renamed to _NAME.unread-N_, never overwritten.

_/var/lib/swelter/models_, _$XDG_DATA_HOME/swelter/models_
	The system's depth models, and a user's, which override them.

_/var/cache/swelter/depth-1_
	The service's depth maps, in version 1 of their format: grey PNGs, each named by
	the SHA-256 of its picture. They can be deleted at any time.

_/var/cache/swelter/clips-1_
	The lighter copies of clips, in version 1 of their format: H.264 in MP4, with a last
	box that describes the original. They can be deleted at any time.

_/var/cache/swelter/kept_, _/var/cache/swelter/sources_
	The last good content of each source that is a file, in a binary format that is marked with
	its version; and the copies of *swelter-fetch*(1).

# EXIT STATUS

0 for success, 1 for failure, 2 for wrong usage.

# SEE ALSO

*swelter*(5), *swelterctl*(1), *swelter-fetch*(1), *swelter-web*(1), *swelter-protocol*(7), and the guides in
_/usr/share/doc/swelter/docs_.
