/* Says where each letter goes in the only way that librsvg follows: a tspan with one x, y, dx and
 * dy. */
#pragma once

#include "media/worker/svg/sheet.h"

/* This does lists of positions, baselines, word spacing, kerning between spans, text-transform,
 * inherited underlines and white space. False leaves the text as it was, and means that it needs
 * one of those but runs right to left. */
bool svg_text_place(xmlNode *text, const struct svg_sheet *sheet);

bool svg_text_is_right_to_left(const char *text);
bool svg_text_is_vertical(const xmlNode *node);
