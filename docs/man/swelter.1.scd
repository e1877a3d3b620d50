swelter(1)

# NAME

swelter - digital signage straight on the display

# SYNOPSIS

*swelter run* [_SHOW_] [_OPTION_]...++
*swelter render* _SHOW_ *-o* _OUT_ [_OPTION_]...++
*swelter check* [_SHOW_] [*--clock* _ISO8601_]++
*swelter outputs*

_SHOW_ is a config file (see *swelter*(5)), a folder of pictures or one picture.
The default is _swelter/swelter.yaml_ under the system's config folder. Every
command takes *--help* and *--version*.

# RUN

Plays the show until SIGTERM or SIGINT, and takes commands from *swelterctl*(1).

The show is read again on SIGHUP, and whenever the config or a file that it
names changes. On network mounts that takes up to 20 seconds. A good config keeps
the place in the playlist. A bad one leaves the running show untouched, and
appears in the log and in *swelterctl status*. If the config is bad at the start,
the last one that loaded plays; with none, a card names the problem.

A slide that cannot be shown is skipped with no gap, logged once and tried again.
_deploying.md_, in _/usr/share/doc/swelter_, says what happens on each kind of
fault. The first 4 KB that a decoding process prints are logged after *decoder:*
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

*--threads* _N_
	Threads to draw with. The default is one for each core, up to four.

*--cpu* *scalar*|*sse2*|*avx2*|*neon*
	The kernels to draw with. The default is the fastest that the processor has.
	All give the same picture.

# RENDER

Draws the show into files, through the same code as *run*. It shows what the
viewer sees, so *rotate* swaps the default size and turns nothing. A file that
the config names and that cannot be shown is an error; one that only lies in a
folder is skipped with a warning. At a time when the display is off, it draws the
slide and prints a note. *--threads* and *--cpu* are as above.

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
is now or at *--clock*. Of a clip, only the first frame is decoded.

It also warns of what would be drawn wrong without a word: SVG features that
librsvg ignores, missing fonts and linked pictures, a map of another shape than
its picture or with no picture, parallax with no depth map, a variable that nothing
sets, an absent folder, a zone that reaches past the screen, a zone or slides that
zones always hide, and a binding that names no slide or zone. Warnings alone leave the exit status 0.

# OUTPUTS

Lists the cards, their connectors and modes, and the framebuffers. It fails if
there is none.

# ENVIRONMENT

*SWELTER_SOCKET*
	The default for *--socket*.

*SWELTER_LOAD_SECONDS*
	How long one file may take to decode, from 1 to 3600. The default is 30.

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
	The service's state folder. Its two files are JSON with a *format* of 1,
	replaced atomically and only when they change. _state.json_ has the
	*variables* that were set and any *alert* (*text*, *slide*, *priority*, and
	*deadline* in microseconds since 1970). _last-config.json_ has the *path*
	(percent-encoded) and *text* of the last config that loaded. A file that
	cannot be parsed is renamed to _NAME.unread-N_, never overwritten.

# EXIT STATUS

0 for success, 1 for failure, 2 for wrong usage.

# SEE ALSO

*swelter*(5), *swelterctl*(1), *swelter-protocol*(7), and the guides in
_/usr/share/doc/swelter_.
