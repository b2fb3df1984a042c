from .analysis.statistics import corrected_resampled_t as corrected_resampled_t
from .api import ResultError as ResultError
from .api import Results as Results
from .api import read_results as read_results
from .drawing import draw as draw
from .outputs import check_outputs as check_outputs
from .render.terminal import print_summary as print_summary
