"""`imbench verify`: recompute a result folder, and compare."""

from pathlib import Path

from imbench.runner.commands.parsing import FOUND_FAULTS, Parser
from imbench.runner.terminal import make_console


def main(arguments: list[str]) -> int:
    parser = Parser(
        "imbench verify",
        description="Recompute the result folders under DIR, without the cache and without tuning "
        "shortcuts, and compare. This runs the classes that their manifests name.",
    )
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument(
        "overrides", nargs="*", metavar="KEY=VALUE", help="n_jobs, timeout, cluster, shortcuts"
    )
    parser.add_argument("--sample", type=int, metavar="N", help="only N cells, drawn at random")
    parser.add_argument("--seed", type=int, help="makes the sample repeatable")
    parser.add_argument("--trust", action="store_true", help="also run unknown classes")
    parser.add_argument("--data", type=Path, default=Path(), metavar="DIR", help="of data files")
    parser.add_config_dir()
    options = parser.parse_intermixed_args(arguments)
    if options.sample is not None and options.sample < 1:
        parser.error("--sample must be at least 1")

    from imbench.runner.config.composition import compose_config
    from imbench.runner.config.experiment import read_settings
    from imbench.runner.config.user_folder import UserFolder
    from imbench.runner.verification import Request, verify

    overrides = ["shortcuts=false", *options.overrides, "cache=null"]
    settings = read_settings(compose_config(overrides, UserFolder()))
    user = UserFolder(options.config_dir, has_code=options.trust, other_data=options.data)
    request = Request(options.folder, options.sample, options.seed, options.trust, user)
    return FOUND_FAULTS if verify(request, settings, make_console()) else 0
