from .dataset import Dataset as Dataset
from .encoder import make_encoder as make_encoder
from .entries import build as build
from .entries import depends_on_seed as depends_on_seed
from .entries import load as load
from .errors import DataError as DataError
