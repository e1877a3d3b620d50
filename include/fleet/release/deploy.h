#pragma once

#include "fleet/subcommand.h"

subcommand run_deploy, run_rollback;
