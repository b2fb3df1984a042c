"""The papers' methods and their baselines, as scikit-learn estimators."""

import lazy_loader

# The public names are listed in __init__.pyi, and each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
# These only change a library's defaults, and two need an extra, which `import *` must not.
__all__ = [name for name in __all__ if name not in ("GradientBoosting", "LightGBM", "XGBoost")]
