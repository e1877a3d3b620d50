swelter-protocol(7)

# NAME

swelter-protocol - the messages on Swelter's control socket

# DESCRIPTION

The daemon listens on a Unix stream socket of mode 0660: the one that systemd
passes (_/run/swelter/control_), else *--socket*, else $SWELTER_SOCKET, else
_$XDG_RUNTIME_DIR/swelter/control_. A socket that nobody listens on is replaced. If
another daemon has it, the new one exits.

Each line, either way, is one JSON object in UTF-8. A request has a *command*, and
may have an *id* of any type, which its reply repeats. Replies come in the order
of the requests. Later versions may add fields and events.

```
$ echo '{"command": "goto", "slide": "dessert", "id": 7}' |
      socat -t 10 - UNIX-CONNECT:/run/swelter/control
{"ok": false, "id": 7, "error": "no slide named \\"dessert\\""}
```

The daemon never opens a path that a client names.

# REQUESTS

*swelterctl*(1) says what each does. Those about slides, power and screenshots
also take *output*, a connector's name. Those about slides also take *zone*;
without it they mean the main playlist. An unknown field is an error.

*status*
	Replies with *protocol* (1), *version*, *slide* (a name or null), *paused*,
	*sync*, *variables*, *waiting* (why there is no output, or null), and:

	*alert*: null, or *text*, *slide*, *priority* and the *seconds* left.

	*overridden*: the config's values, by name, where a different one was set.

	*show* and *cache*: the paths of the config and of the cache folder.

	*ends*: the seconds left, by name, to each value that was set for a time.

	*sources*: each with *name*, *shown* (a boolean), *age* (seconds, or null) and *error* (or null).

	*confinement*: *landlock* and *seccomp*, each true if the decoders run under it.

	*problems*: up to 200, each with *file*, *error* and, if it is in one, *zone*.

	*maps*: of the *total* pictures whose depth is automatic, how many are known to be
	*ready*, how many have *failed*, and the file that it is *working* on, or null.

	*copies*: the same for the lighter copies of the heavy clips that have been loaded so far,
	and the *percent* of the one that it is working on, or null.

	*notes*: sentences for a person about what may be wrong, such as an absent folder.

	*outputs*: each with *name*, *width*, *height*, *refresh*, *rotate*, *power*
	(a boolean), *slide*, *paused*, *frames*, *dropped*, *fps* (the rate at which
	motion is drawn), *detail* ("full", or "reduced" while a box that is too slow
	draws moving pictures with less), *notes* (sentences for a person) and *zones*.

	*televisions*: one for each CEC adapter in use, with its *adapter* (a path), *output*
	(null if the adapter does not say) and *power*: "on", "standby", "turning on",
	"turning off" or "unknown". A television is asked once a minute.

	*zones*: those of the first output, or the one asked for. Each has *name*,
	*slide*, *paused*, *visible*, and its *x*, *y*, *width* and *height* in the
	screen's pixels. One that other zones cover, or that is on another tile of a
	wall, is not *visible*.

	A *slide* is the playlist's place, also under an alert or while the display is off.

	Asked about a *zone*, the reply repeats it, and *slide* and *paused* are its own.

*list*
	Replies with *slides*, each with *name*, *duration* (seconds), *current*,
	*skipped*, *why* and, if it has one, *label*.

*next*, *previous*, *pause*, *resume*, *toggle*, *reload*
	Take no fields of their own.

*goto*
	Takes *slide*.

*set*
	Takes *variables*, an object of strings, integers or booleans. A price must be
	a string, since JSON would turn 4.20 into 4.2. The reply has *warnings*, up to
	ten sentences, if the show does not use some of the names. With *seconds*, or *until*
	as "17:30" or "2027-01-02T09:00" in local time, the values end by themselves.

*unset*
	Takes *name*, or *all* as true.

*notice*
	Takes *text*, and optionally *qr* and *seconds*.

*alert*
	Takes *text* or *slide* or both, and optionally *seconds* and *priority*.

*dismiss*
	Optionally takes *priority*.

*pointer*
	Takes *x* and *y*.

*power*
	Takes *state*: "on", "off" or "auto".

*screenshot*
	May take *width*, the most pixels across.
	Replies with *png*, in base64.

*metrics*
	Replies with *text*.

*watch*
	Replies, and then also sends events.

*set*, *unset*, *alert* and *dismiss* reply once the change is on disk. If the
disk is full or read-only, or does not answer for 4 seconds, the change still takes
effect and the reply has *stored* as false. It is saved when the disk works again.

# EVENTS

Each has *event*, which is one of:

*slide*
	With *output* and *slide*, when that slide's first frame is drawn. One of a
	zone also has *zone*, and one with a label *label*.

*problem*
	With *file*, *error* and, if it is in one, *zone*.

*output*
	With *name*, and *state*: "added", "removed", "on" or "off".

*alert*
	With *alert*, as in *status*.

*input*
	With *kind*: "key" and its *key*, "tap" and its *x* and *y*, or "swipe" and
	its *direction*.

# LIMITS

A request is at most 64 KiB. There are at most 64 clients, and two screenshots
under way. At most 1000 variables can be set, with names of 200 bytes and values of
4096; an alert's text has the same limit as a value. Past any of these, the reply
is an error.

A client is not read while a reply to it is unsent. One that leaves 256 KiB of
events unread is disconnected, as are those with unread replies once all of these
together pass 16 MiB.

# SEE ALSO

*swelterctl*(1), *swelter*(1)
