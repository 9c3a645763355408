// A test uses many folders at once, so it names their types without their namespaces.
#pragma once

namespace curlew {
namespace app {}
namespace checkpoint {}
namespace config {}
namespace device {}
namespace dg {}
namespace element {}
namespace em {}
namespace fit {}
namespace io {}
namespace kernels {}
namespace mesh {}
namespace monitors {}
namespace parallel {}
namespace particles {}
namespace report {}
namespace results {}
namespace signal {}
namespace simulation {}
namespace studies {}
namespace tally {}
}  // namespace curlew

namespace curlew::test {
using namespace app;
using namespace checkpoint;
using namespace config;
using namespace device;
using namespace dg;
using namespace element;
using namespace em;
using namespace fit;
using namespace io;
using namespace kernels;
using namespace mesh;
using namespace monitors;
using namespace parallel;
using namespace particles;
using namespace report;
using namespace results;
using namespace signal;
using namespace simulation;
using namespace studies;
using namespace tally;
}  // namespace curlew::test
