// statblock for C++17, without exceptions or RTTI. docs/cpp.md is the manual.

#pragma once

#include "calculation.hpp"
#include "command.hpp"
#include "multiplayer.hpp"
#include "queue.hpp"
#include "result.hpp"
#include "rules.hpp"
#include "types.hpp"
#include "world.hpp"
#include "world_view.hpp"
