#pragma once

#include "fleet/subcommand.h"

subcommand run_report;
