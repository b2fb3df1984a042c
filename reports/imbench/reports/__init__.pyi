from .errors import ResultError as ResultError
from .folder.results import Results as Results
from .folder.results import check_folder as check_folder
from .folder.results import read_results as read_results
from .folder.results import write_results as write_results
