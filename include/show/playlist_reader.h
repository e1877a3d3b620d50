/* Reads a folder's playlist.yaml. */
#pragma once

#include "show/reader.h"
#include "show/spec.h"

/* Gives `folder` its playlist, if it has one, whose `defaults` and `slides` these two read. Its
 * errors are noted without failing the show, and the last good text stands in. */
void read_folder_playlist(struct reader *reader, struct slide_spec *folder, key_reader *defaults,
                          key_reader *slides);
