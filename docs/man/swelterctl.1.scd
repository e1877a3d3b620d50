swelterctl(1)

# NAME

swelterctl - control a running Swelter

# SYNOPSIS

*swelterctl* [*--socket* _PATH_] [*--json*] _VERB_ [_ARGUMENT_]...

# OPTIONS

*--socket* _PATH_
	The default is $SWELTER_SOCKET, else the user's own daemon, else the service.
	Using the service takes root or the group *swelter*.

*--json*
	Print the reply as it came; see *swelter-protocol*(7).

*--output* _NAME_
	Send a verb about slides, power or screenshots to one screen. After a verb about
	slides, that screen stops mirroring the others until the config changes.

*--zone* _NAME_
	Send *status*, *list*, *next*, *previous*, *goto*, *pause*, *resume* or *toggle*
	to that zone. Without it they mean the main playlist alone. If several slides
	have a zone of this name, it means the one that is playing, or else all of them;
	*resume* means all of them.

*--help*, *--version*
	Print that, and exit.

# VERBS

*status*
	The slide, the outputs and their zones, each television's power, any alert,
	the variables, the sources, the
	progress of depth maps and of lighter copies of clips, and the problems.
	If the box is too slow, it gives the rate at which motion is drawn, and says
	whether moving pictures have less detail. It also says if a panel offers a
	larger mode, a value that was set hides the config's, a folder is absent, a
	state file was set aside, or the kernel cannot confine the decoders.

*list*
	The slides and their lengths, and why any is skipped.

*next*, *previous*, *goto* _NAME_
	Start the transition as soon as that slide is loaded, even in mid-transition.
	*goto* also reaches slides that are hidden or not scheduled.

*pause*, *resume*, *toggle*
	Hold the slide. Its effects go on.

*reload*
	Return once the new show is in place, or say why it is not. Whatever has failed
	is tried again. It waits up to 5 seconds for slow storage, and less for storage
	that hangs; those files join the show later.

*set* _NAME_=_VALUE_... [*--for* _TIME_|*--until* _HH:MM_]
	Change variables, all in one frame. They override the config's values, and are
	on disk when the command returns. A name that nothing in the show uses is set
	too, with a warning, unless the show has over 200 SVG files or some that cannot
	be read within a second.

	With *--for* or *--until* they end by themselves, even after a restart, and the earlier
	values come back. *--until* is the next such local time, or one with a date, as in
	2027-01-02T09:00.

*unset* _NAME_|*--all*
	Go back to the config's value.

*alert* _TEXT_|*--slide* _NAME_ [*--for* _TIME_] [*--priority* _N_]
	Take over every screen, whatever its power or schedule, while the show waits.
	The alert and its deadline survive a restart. The slide may be one of a zone.
	It brings its own zones, but not those of *defaults*.
	If it cannot be shown, the text is, or else the slide's name.

*dismiss* [*--priority* _N_]
	End the alert. This and *alert* are refused if the current alert has a higher
	priority. The default priority is 0.

*notice* _TEXT_ [*--qr* _TEXT_] [*--for* _TIME_]
	Show a card on every screen, for 10 s by default, with the first line as its title and
	perhaps a QR code of up to 500 bytes. It replaces the one before, lies under any alert, and
	does not survive a restart.

*pointer* _X_ _Y_
	Steer the parallax, each from 0 to 1. It drifts again after 10 seconds.

*power* *on*|*off*|*auto*
	Override the display's *when*, until *auto* or a restart. With *cec*, the
	television is switched too, even if the display was in that state already.

*screenshot* _FILE_ [*--width* _N_]
	Save what the viewer sees as PNG, at most _N_ pixels wide; *-* is standard output.

*watch*
	Print slide changes, problems, outputs, alerts and input as they happen.

*metrics*
	Print metrics in Prometheus's text format.

# EXAMPLES

```
swelterctl set soup="Roast tomato" price=4.20
swelterctl alert "Please leave by the nearest exit" --priority 10
swelterctl next --zone photos
swelterctl --json status | jq .problems
```

# EXIT STATUS

0 for success, 1 if the daemon refused or could not be reached, 2 for wrong usage.

# SEE ALSO

*swelter*(1), *swelter*(5), *swelter-protocol*(7)
