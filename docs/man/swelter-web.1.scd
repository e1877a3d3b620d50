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

A password has 8 to 256 characters, and is kept as an Argon2id hash. An address
has 10 wrong tries, and then one every 30 seconds. A name has 30, and then one
every 15 seconds, but that limit spares the last 8 addresses that it logged in from.

A session ends after 30 days unused or 90 in all, and a token after a year unused.
A person's sessions and the tokens that they made end when their password changes
or they are removed. There are at most 100 people, 100 tokens, and 20 sessions each.

A request without a login has 20 seconds, and any connection may be silent for 60.
Past 64 connections, those that are idle or have no login make way for new ones.

# FILES

_/var/lib/swelter-web/accounts.json_
	People, and the hashes of their secrets. If it is damaged, nobody can log in
	or pair until *reset*.

_/var/lib/swelter/pictures_, _/var/lib/swelter/content_
	The only content that the service may change. For another folder, let the
	group swelter write it, and add it to ReadWritePaths= with *systemctl edit
	swelter-web*.

# SEE ALSO

*swelter*(1), *swelter*(5), *swelterctl*(1)
