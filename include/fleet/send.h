#pragma once

#include "fleet/subcommand.h"

subcommand run_send;
