/* Reads schedules. */
#pragma once

#include "show/reader.h"

key_reader read_when;
