// curlew's public API. Every call that takes Options, and every call on a Simulation, is collective over the
// Options' communicator, from one thread per rank. curlew initialises and finalises MPI, unless the program
// has initialised it. Units are SI, except that particles use eV and e. Errors are thrown as curlew::Error.
#pragma once

#include "curlew/case.hpp"
#include "curlew/results.hpp"
#include "curlew/run.hpp"
#include "curlew/simulation.hpp"
#include "curlew/tracking.hpp"
#include "curlew/version.hpp"
