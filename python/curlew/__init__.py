"""A time-domain Maxwell solver: build a case, run it, and get arrays.

>>> import curlew
>>> results = curlew.run(curlew.example("waveguide"))
>>> results["window"].plot()
"""

from . import _build

try:
    from . import _native
except ImportError as error:
    raise ImportError(
        f"curlew cannot load a system library: {error}. On Debian or Ubuntu, run:\n"
        f"  sudo apt-get install {_build.DEBIAN_PACKAGES} gmsh"
    ) from None

from .arrays import mesh_from_arrays as mesh_from_arrays
from .arrays import mesh_from_gmsh as mesh_from_gmsh
from .case import Case as Case
from .case import example as example
from .case import examples as examples
from .case import load as load
from .case import loads as loads
from .commands import check as check
from .commands import converge as converge
from .commands import run as run
from .commands import sweep as sweep
from .errors import Error as Error
from .errors import InputError as InputError
from .errors import Stopped as Stopped
from .errors import UnconvergedWarning as UnconvergedWarning
from .results import Results as Results
from .results import open_results as open_results
from .simulation import Simulation as Simulation
from .studies import OrderStudy as OrderStudy
from .studies import Sweep as Sweep
from .tables import *  # noqa: F403
from .tracking import Guesses as Guesses
from .tracking import Hits as Hits
from .tracking import PlaneHits as PlaneHits
from .tracking import fit as fit
from .tracking import swim as swim

__version__ = _native.version()
