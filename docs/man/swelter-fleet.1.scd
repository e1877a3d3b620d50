swelter-fleet(1)

# NAME

swelter-fleet - run many Swelter boxes through an MQTT broker

# SYNOPSIS

*swelter-fleet* [*--config* _FILE_] _COMMAND_ [_ARGUMENT_]...

# DESCRIPTION

Each box runs an agent, which calls out to an MQTT 5 broker. An operator runs the
other commands on any computer that reaches the same broker. A _TARGET_ is a box's
name, *@*_GROUP_ or *@all*.

# OPTIONS

*--config* _FILE_
	The default is _~/.config/swelter/fleet.yaml_ if it exists, else
	_/etc/swelter/fleet.yaml_.

*--help*, *--version*
	Print that, and exit.

# COMMANDS

*agent* [*--socket* _PATH_] [*--state* _DIR_]
	Connect this box to the fleet, and stay. The socket is the daemon's, as for
	*swelterctl*(1). _DIR_ defaults to $STATE_DIRECTORY, else _swelter-fleet_ in
	$XDG_STATE_HOME. Restart the agent after a change to its config. Since the agent
	keeps asking the daemon, stop _swelter.socket_ too if the daemon is to stay stopped.

*list* [_TARGET_] [*--json*] [*--check*]
	Print each box with its state, release, slide, groups, alert and problems. For a box
	that is offline, these are the last that it sent. *--json* prints an array, with
	*name*, *online* and all the fields of each status. The exit status is 0 if the list
	could be made. With *--check*, it is 1 if a box has a problem, or else 3 if one is offline.

*send* _TARGET_ _VERB_ [_ARGUMENT_]... [*--timeout* _TIME_] [*--json*]
	Run a verb of *swelterctl*(1) on those boxes, and print which answered, which refused
	and which are silent. It waits for those that are online, for 10 s or _TIME_ (1s to 1h),
	and then the command expires. *alert* and *dismiss* also reach boxes that connect later.
	*--json* prints an array, with *name*, *result*, *error*, and *reply* or *file*.

	*screenshot* [_FOLDER_] saves _NAME.png_ for each box, by default in the current folder.
	For one box, it also takes a file that ends in _.png_. *watch* prints events until the time
	is over. For these two, the default time is 60 s.

*deploy* _TARGET_ _FOLDER_ [*--at* _TIME_] [*--wait* _TIME_] [*--hostname* _NAME_] [*--new*] [*--repair*]
	Check the folder, put it in the store as a release, have those boxes play it, and print
	their progress. The order also holds for boxes that connect later. The config is the
	folder's _swelter.yaml_, or else its only YAML file; with none, the folder itself plays.
	Dates of files are kept. What a folder of slides leaves out as hidden or junk, such as _.git_,
	is left out. A symbolic link becomes a copy, and must lead to something in the folder. A
	release has up to 20,000 files and folders, with names in UTF-8. It is refused if it has no
	slide, names a folder that is not there, or has a picture or a clip that cannot play.

	*--at* is _06:00_ for the next such time, _2027-01-02_ or _2027-01-02T06:00_. It is in this
	computer's time zone, unless it ends in an offset such as _+01:00_ or _Z_. All boxes swap at
	that one moment, by their own clocks. Up to eight releases can wait, but a newer order cancels
	those that would play at its own time or after it. A *rollback* does not bring them back.

	*--wait* is how long to wait for a box that is silent or keeps failing: 30 s by default, and 0 not to
	wait at all, with status 0 once the order is sent. The boxes go on after this command ends.

	*--hostname* is the *${hostname}* to check the folder with. The default is the name of the
	target's first box. Each box uses its real host name, so make that the same as its *name*.

	*--new* allows a name or a group that has no box yet. *--repair* also sends the files that the
	store seems to have.

*rollback* _TARGET_ [*--wait* _TIME_]
	Have each box play the release that it played before, from its own disk. For a box that has
	not carried out its last *deploy*, this takes that order back instead. For a target that has no
	box, it removes the orders that wait for one.

*forget* _TARGET_
	Take an offline box off the list, with the alerts and the release that were sent to its name.
	For a name or a group that has no box, remove the orders that are kept for it.

*report* *--from* _DATE_ *--until* _DATE_ [*--stored*] [*--bom*]
	Print the plays of those days, both included, as CSV with the columns _label_, _box_,
	_day_ and _plays_. A date is written as 2027-03-01, and a day is the box's own. It first asks
	the boxes for their latest plays, waits up to 30 seconds, and warns of those that
	may be missing; *--stored* only reads the store. *--bom* marks the text as UTF-8, which
	Excel needs for accents. A label that starts like a formula gets an apostrophe before it.
	The status is 1 if the store, or a file in it, cannot be read, and else 0.

# CONFIG

The config is YAML. A relative path starts from the config's folder.

*broker*
	*mqtts://*_HOST_[:_PORT_] for TLS, on port 8883 by default. *mqtt://*, on 1883, sends
	everything unprotected, and is for a network that you trust.

*ca*
	The certificate of the broker, or of whoever signed it. The default is the system's
	authorities. The certificate and its host name are always checked.

*user*, *password_file*
	The login. The password is the file's first line. *user* defaults to *name*.

*cert*, *key*
	A client certificate and its key, which must have no passphrase.

*name*
	The box's name; the default is the host's. It has up to 64 bytes of letters, digits,
	"-", "\_" and ".", and starts with a letter or digit. Upper and lower case differ.

*groups*
	A list of up to 32 names.

*store*
	Where releases are kept: an rclone remote, or a path.

*home_assistant*
	*true* by default: the box announces itself under _homeassistant/_, and takes its
	commands. *false* removes it again. Set that if the broker drops clients that use
	other topics than _swelter/_.

# MESSAGES

Each is a JSON object with *format* (1). Later versions may add fields. Topics
start with _swelter/_, and _TO_ is _to/box/NAME_, _to/group/GROUP_ or _to/all_.

_box/NAME/presence_
	Retained. *online* is true, or false in the agent's last will.

_box/NAME/status_
	Retained. It has *groups*, *version*, *release*, *slide*, *paused*, *alert*, *displays*,
	*televisions*, *problems* (the first ten, as sentences), *disk* (*free* and *total* bytes),
	*temperature* (°C, or null) and *time* (the box's clock, in seconds since 1970).

_TO/command_
	An order, of up to 128 KiB, with a *request* as in *swelter-protocol*(7). An order has an
	*id* of up to 64 letters, digits, "-" and "\_", and *sent*, in milliseconds since 1970. A box
	remembers the last 200 ids. The command ends with MQTT's message expiry or, without one,
	at *expires* by the box's clock, which is written as *sent* is. One of them is needed.

_TO/alert/PRIORITY_, _TO/alert/PRIORITY-HASH_
	A retained order, whose *request* is *alert* or *dismiss*. If that has *seconds*, the order's
	*lifetime* repeats the message expiry that it was sent with, from which a box learns its age.
	_HASH_ is for an alert that shows a slide: the first 12 digits of the SHA-256 of its name.
	*sequence*, by default *sent*, is higher for a newer order. A box ignores a retained order that is
	older than the last one that it had on that topic.

_TO/release_
	A retained order, whose *orders* are the last 16 for that target. Each has a *sequence*, which
	is the time in microseconds but always higher for a newer one, the *target* as typed, and an *action* of "deploy" or "rollback". The first
	has the *release*, and may have *at*, in seconds since 1970.

	A box answers with *update* in its status: the sequence as *order*, the *release*, any *at*
	and *error*, and a *state*. That is "fetching" (with *bytes* and *total*), "checking", "waiting",
	"done", "retrying" or "refused". *next_release* and *next_at* are the soonest timed release.

_box/NAME/reply/ID_
	The daemon's reply to a *command* or an *alert* order, or *ok* as false and *error*. A large *png*
	comes in several replies. Each but the last has *more*, and *offset* counts the characters before it.

_to/operator/marker_
	Retained. An operator subscribes to it last, to know when the statuses are all there.

_TO/plays_, _box/NAME/plays_
	An order to send the plays to the store now, and its reply, with *id* and *error*.

_to/box/NAME/home/power_, _next_, _alert_, _picture_
	Home Assistant's commands. *power* has *state* ("on", "off" or "auto"), and *alert* has
	*text*, which is empty to dismiss. They have no id and get no answer. One that
	the broker has retained is ignored.

_box/NAME/home/picture_
	Retained, and not JSON: a PNG of the screen, 480 pixels wide.

# EXIT STATUS

*0*
	Every box answered. For *deploy* and *rollback*, each plays the release, or is ready to at
	its time. For *list*, *report* and *--wait 0*, see above.

*1*
	A box refused. Also an unknown target, or another failure.

*2*
	Wrong usage, or a wrong config.

*3*
	None refused, but some are silent or offline.

*4*
	The broker cannot be reached, refused, or was lost while *send* waited.

# FILES

_/etc/swelter/fleet.yaml_
	A box's config. _swelter-fleet.service_ starts only if it exists. There is an example
	in _/usr/share/swelter/fleet.yaml_.

_/etc/swelter/rclone.conf_
	The service's rclone remotes. It cannot write to this file, so use keys or passwords,
	not tokens that rclone has to renew. Give it and the password's file to the user
	*swelter-fleet*, with mode 600.

_/var/lib/swelter-fleet_
	The service's state. It can write only there and in _/var/cache/swelter-fleet_.
	If the store is a path, add *ReadWritePaths=*_PATH_ with *systemctl edit swelter-fleet*, so
	that plays can be kept in it.

_/var/lib/swelter-fleet/releases_
	A box's releases, each in a folder named by its id. _show.yaml_ includes the one that plays, and
	records the earlier ones with a *format* (1). The daemon reads these through its group, and its
	own config must include _show.yaml_ and have no *slides*; otherwise the box reports that, and does not
	swap. A download leaves 16 MiB of the disk free.

_STORE/releases/ID.json_, _STORE/files/HASH_
	A release's manifest, and each file's content, both named by their SHA-256. A manifest has
	*format* (1), *config*, *folders*, and *files* with *path*, *sha256*, *size* and *changed*. It is
	written last, and has at most 8 MiB. *list* shows the first 12 digits of the id.

# SEE ALSO

*swelterctl*(1), *swelter*(1), *mosquitto.conf*(5)
