/* An SVG's file as XML, and back. */
#pragma once

#include <glib.h>
#include <libxml/tree.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlDoc, xmlFreeDoc)

/* Unpacks it, if it is an SVGZ. */
GBytes *svg_read(int fd, GError **error);
/* Entities are replaced, within a limit. None is read from another file. */
xmlDoc *svg_parse(GBytes *text, GError **error);
GBytes *svg_write(xmlDoc *document);
