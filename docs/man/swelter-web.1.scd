swelter-web(1)

# NAME

swelter-web - serve the page that runs a Swelter screen from a phone

# SYNOPSIS

*swelter-web* [_OPTION_]...

*swelter-web* *reset* [*--state* _DIR_]

*swelter-web* *routes*

# DESCRIPTION

*swelter-web.service* runs it, with the $OPTIONS in _/etc/default/swelter-web_. It
drives the daemon through its socket and the show's files, so the screen does not
depend on it.

Until there is an owner, nothing can be read or changed. For 30 minutes after each
start or *reset*, the screen shows the address, a QR code and a PIN, with which the
owner sets a password. The PIN changes after 5 wrong tries.

*reset* forgets all people, sessions and tokens, and keeps the content. It works
whether or not the service runs, and needs sudo for the service's state.

*routes* lists the API's routes, and who may use each. _/api/openapi.json_
describes them. A script sends a token, which an owner makes on the page:

```
curl -X PUT http://sign.local:8080/api/variables/soup \\
    -H "Authorization: Bearer $TOKEN" --json '{"value": "Leek"}'
```

# WHAT IT WRITES

Each folder of the show is a playlist, and the page keeps its order and its slides' keys in the
folder's _playlist.yaml_. Keys that it does not know stay. If the file had comments, it is first copied to
a hidden _.playlist-DATE_ file beside it. A slide with a caption holds a copy of the config's default overlays.
A folder with *order* *oldest* or *newest* is listed by date changed, and the slides that are
edited there play first.

A menu is saved into its CSV file, in that file's own style. A cell that looks like a formula
gains an apostrophe, which the screen does not show. Sold out is a variable that ends at 04:00.

The settings go in _web-settings.yaml_, in whichever folder the config includes it from. The
package's config has this line. Add it to any other config:

```
include: [{file: /var/lib/swelter/content/web-settings.yaml, optional: true}]
```

The config's own keys override that file, and the page says where they do. A layout's side panel
plays a folder beside it, and its scrolling line shows the variable _ticker_.

A backup has the playlists' files, the menus, the settings and the variables, but no link, config or
secret. A restore needs twice its size free, unsets the variables that it lacks, and is finished at the next start if the power fails.

Office files become PDFs through LibreOffice, confined by Landlock and seccomp; on a kernel
without those they are refused. This has been tried outside the service's unit only.

# OPTIONS

*--listen* _ADDRESS_:_PORT_
	The default is :8080, which is all addresses. Port 0 takes a free one. It
	prints where it listens.

*--socket* _PATH_
	The daemon's; the default is as in *swelter-protocol*(7).

*--state* _DIR_
	Its private folder: _/var/lib/swelter-web_ for the service and for root, and
	else _~/.local/state/swelter-web_.

*--cert* _FILE_ *--key* _FILE_
	Serve HTTPS, with these PEM files, which the user swelter-web must be able to
	read. They are read at the start. Without them, others on the network can read
	passwords and cookies as they pass.

*--host* _NAME_
	It answers to IP addresses, localhost, the host's name and that with .local.
	This adds a name, and may be repeated. A proxy must pass the Host header on.

*--print-pin*
	Print the PIN to standard error even if that is not a terminal.

*--version*, *--help*
	Print that, and exit.

# LIMITS

An upload may be 4 GiB; a picture 1 GiB, an Office file 256 MiB and a CSV file 8 MiB. Uploads stop with
256 MiB of the disk left, or a tenth of a small one. A conversion has 2 minutes, and a preview 1.

What is deleted stays in the folder's _.swelter-trash_ for a day, and what a restore replaced in
_.swelter-before-restore_ for a week, unless the room is needed. Plays are counted while the service
runs, saved hourly, and kept for 400 days.

A password has 8 to 256 characters, and is kept as an Argon2id hash. An address
has 10 wrong tries, and then one every 30 seconds. A name has 30, and then one
every 15 seconds, but that limit does not apply to the last 8 addresses that it logged in from.

A session ends after 30 days unused or 90 in all, and a token after a year unused.
A person's sessions and the tokens that they made end when their password changes
or they are removed. There are at most 100 people, 100 tokens, and 20 sessions each.

A request without a login has 20 seconds, and any connection may be silent for 60.
Past 64 connections, those that are idle or have no login make way for new ones.

# FILES

_/var/lib/swelter-web/accounts.json_
	People, and the hashes of their secrets. If it is damaged, nobody can log in
	or use a PIN until *reset*.

_/var/lib/swelter/pictures_, _/var/lib/swelter/content_
	The only content that the service may change. For another folder, let the
	group swelter write it, and add it to ReadWritePaths= with *systemctl edit
	swelter-web*.

# SEE ALSO

*swelter*(1), *swelter*(5), *swelterctl*(1)
