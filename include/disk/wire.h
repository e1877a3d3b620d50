/* What passes between the daemon and swelter-disk: GVariants, cut into packets that each begin with
 * a byte that says what they are. */
#pragma once

#include "show/listing.h"

#define DISK_WIRE_VERSION 4
#define DISK_PACKET_SIZE 65536

enum disk_packet {
    DISK_PACKET_PART,
    DISK_PACKET_LAST,
    DISK_PACKET_STORAGE, /* a uint64_t: the file system that the helper is about to touch */
};

/* The version, the operation, its arguments, and the file systems that must be left alone. */
#define DISK_REQUEST_TYPE "(usvat)"
/* The result; or else an error's kind and message, and the file system that was in the way. */
#define DISK_REPLY_TYPE "(mviayt)"

/* Takes a path and a listing_mode, and watches it with the inotify instance that the helper was
 * given. Gives the listing, the watch descriptors with the names that matter in each, and whether
 * those may miss a change. */
#define DISK_LIST "list"
#define DISK_LIST_ARGUMENTS "(^ayu)"
#define DISK_WATCHES_TYPE "(a(iay)b)"
#define DISK_WATCH_EVERYTHING "/"

/* Takes a path, what the file is thought to hold (nothing if it is absent), and what it should hold
 * (nothing to only read it). It writes, atomically, only over what was expected. Gives what the
 * file then holds. */
#define DISK_EXCHANGE "exchange"
#define DISK_EXCHANGE_ARGUMENTS "(^aym@aym@ay)"

/* Takes two paths. */
#define DISK_RENAME "rename"
#define DISK_RENAME_ARGUMENTS "(^ay^ay)"

/* Takes a path, the most that the cache may hold, a struct cache_piece and a struct cache_rules
 * (see disk/cache.h). A helper gets the pieces of one file, and no other request. Gives the room
 * that there is for that file; an empty piece asks for only that. */
#define DISK_CACHE "cache"
#define DISK_CACHE_ARGUMENTS "(^ayt@aytb^asub^as)"

/* Sends the packet of `message` that starts at `*sent`, and moves that on. False leaves errno set.
 */
bool disk_wire_send(int socket, GVariant *message, size_t *sent, int flags);

/* Adds a packet's content to `bytes`, and returns its kind; or -1, with errno set. */
int disk_wire_receive(int socket, GByteArray *bytes, int flags);
/* Takes over `bytes`. */
GVariant *disk_wire_parse(GByteArray *bytes, const char *type);
