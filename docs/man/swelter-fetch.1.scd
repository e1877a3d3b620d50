swelter-fetch(1)

# NAME

swelter-fetch - keep the last good copy of each of a show's url sources

# SYNOPSIS

*swelter-fetch* [_SHOW_] [*--once*] [*--cache* _DIR_]

# DESCRIPTION

The daemon never uses the network. This program, which *swelter-fetch.service*
runs, fetches each source that has a *url* into the daemon's cache. _SHOW_ is as
for *swelter*(1). It is loaded again every 3 seconds, and while it is broken or
absent the last good one holds. SIGHUP loads it, and tries the failing sources,
at once.

Each source is fetched on its own *every*, also across restarts, with a
conditional request where the server allows one. After a failure, the pause
doubles from 1 second up to a limit. The limit is *every*, kept between 1 and 15 minutes,
or 1 minute while no connection can be made. Retry-After is obeyed up to an
hour. Up to a quarter is added to each such pause at random.

A reply replaces the copy only if its status is 200, it comes whole within
*timeout*, it is at most 8 MiB when decompressed, and it parses. While *format* is
*auto*, it must also have the format of the last good copy, and plain text does not
replace a table of several columns. A CSV reply with no rows must have that copy's
header.

Certificates are verified against the system's authorities, or only against the
PEM file that *ca* names. Up to 5 redirects are followed, to http and https, and
never from https to http. $https_proxy, $http_proxy and $no_proxy are obeyed.

A *header_file* is read at each fetch, and holds lines such as this one. Blank
lines and those that start with # are skipped.

```
Authorization: Bearer 0123456789
```

Those headers, and a password in the URL, do not follow a redirect to another
scheme, host or port. Give the file the group *swelter* and the mode 640.

# OPTIONS

*--once*
	Fetch every source now, say how each went, and exit. It is safe beside the
	service.

*--cache* _DIR_
	The daemon's cache folder. The default is $CACHE_DIRECTORY, else
	_~/.cache/swelter_; the service has _/var/cache/swelter_. Started by root, the
	program runs as the folder's owner.

*--help*, *--version*
	Print that, and exit.

# FILES

_DIR/fetch-config.json_ has a *format* of 1 and the *texts* of the last good config, by path.

_DIR/sources/HASH.data_ is the copy. _HASH_ is the first 32 hex digits of the
SHA-256 of the URL, followed by a newline and the full path of *header_file* if
there is one. Copies that no show has used for 31 days are removed.

_DIR/sources/HASH.json_ is its record, an object with these fields:

*format*
	The number 1. A record with any other counts as absent.

*checked*, *tried*
	When the server last confirmed the copy, or 0, and when it was last asked,
	in seconds since 1970.

*failures*, *error*
	How many tries in a row have failed, and why the last one did. There is no
	*error* after a success. Like the log, it gives no more of a URL than its
	scheme, host and port.

*etag*, *last_modified*
	The copy's validators, if the server gave any.

# EXIT STATUS

0 for success, 2 for wrong usage. With *--once*, 1 if the show does not load or
any source fails.

# SEE ALSO

*swelter*(1), *swelter*(5), *swelterctl*(1)
