from .benchmarking import Benchmark as Benchmark
from .benchmarking import benchmark as benchmark
from .comparing.comparison import Comparison as Comparison
from .comparing.comparison import compare as compare
from .errors import UsageError as UsageError
