"""From a file's bytes to its format and text: unpacking, recognising and decoding."""

import codecs
import gzip
import io
import re
import zipfile
import zlib
from pathlib import PurePosixPath

import chardet

from imbench.datasets.errors import DataError
from imbench.datasets.limits import MAX_FILE_BYTES
from imbench.datasets.wording import listing

_MOST_LAYERS = 3
_ENOUGH_ASCII = 200_000
# Comments and code fences, which may stand above text in any format.
_PREAMBLE = re.compile(r"(\s|(#|//|```)[^\n]*)*+")
# How each format opens. Those that are not read are here to be refused by name.
_SIGNATURES = {
    "gzip": rb"\x1f\x8b",
    "zip": rb"PK(\x03\x04|\x05\x06)",
    "a workbook": rb"\xd0\xcf\x11\xe0",
    "Parquet": rb"PAR1[\0-\x1f]",
    "Stata": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01.{,7}\0",
    "a bzip2 archive": rb"BZh[1-9]1AY",
    "an xz archive": rb"\xfd7zXZ",
    "a Zstandard archive": rb"\x28\xb5\x2f\xfd",
    "a 7-Zip archive": rb"7z\xbc\xaf",
    "a RAR archive": rb"Rar!\x1a",
    "a tar archive": rb".{257}ustar[\0 ][0 ][0\0]",
    "an SQLite database": rb"SQLite format 3\0",
    "a DuckDB database": rb".{8}DUCK.\0",
    "an Access database": rb"\0\x01\0\0Standard (Jet|ACE)",
    "a MATLAB file": rb"MATLAB \d\.\d MAT-file",
    "an HDF5 file": rb"\x89HDF",
    "a NetCDF file": rb"CDF[\x01\x02\x05]",
    "a SAS file": rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}",
    "an SPSS file": rb"\$FL[23]@",
    "an R data file (RDS or RData)": rb"RD[ABX][23]\n|X\n\0\0\0[\x02\x03]",
    "a Python pickle": rb"\x80[\x02-\x05]|\(dp0\n|\(lp0\n|ccopy_reg\n",
    "a NumPy .npy file": rb"\x93NUMPY",
    "a Feather (Arrow) file": rb"ARROW1\0|FEA1\0|\xff\xff\xff\xff",
    "an Avro file": rb"Obj\x01",
    "an ORC file": rb"ORC[\0-\x08\n\x11]",
    "a PDF document": rb"%PDF-\d",
    "an RTF document": rb"\{\\rtf",
    "a PNG image": rb"\x89PNG",
    "a JPEG image": rb"\xff\xd8\xff",
    "a GIF image": rb"GIF8[79]a",
    "a TIFF image": rb"II\*\0|MM\0\*",
}
_TEXT_OPENINGS = {
    "an HTML page": r"(?i)<(!doctype html|html|head|body|table|meta|div)[\s>]",
    "an XML file": r"<\?xml|<!--|<[\w:.-]+(\s+[\w:.-]+=[^>]*)?>\s*<",
    "JSON Lines": r'\{\s*"[^\n]*\}[ \t]*(\n|$)',
    "a JSON file": r'\{\s*("[^"\n]*"\s*:|\})|\[\s*([\[{]|\]\s*$|("[^"\n]*"|[-\d.]+)\s*,)',
    "a Matrix Market file": r"%%MatrixMarket",
    "an SQL script": r"(?i)(--[^\n]*\n\s*|/\*[^\n]*\n\s*)*+"
    r"((create|drop) table |insert into |begin transaction;|pragma \w+=)",
    "a YAML file": r"(---\s*\n)?(\w+:\n\s*)?- [\w ]+: [^\n]*\n +[\w ]+: ",
    "a Git LFS pointer, not the data": r"version https://git-lfs",
    "libsvm": r"([-+\d.,e]+[ \t]*\n\s*)*+[-+\d.,e]+([ \t]+qid:\d+)?"
    r"([ \t]+\d+:[-+\d.eE]+)+[ \t]*(#|\n|$)",
}


def unpack(content: bytes) -> tuple[bytes, str | None]:
    """Take off gzip and zip compression, and name the binary format; None if it may be text."""
    for _ in range(_MOST_LAYERS):
        opening = content[:512]
        found = next((n for n, s in _SIGNATURES.items() if re.match(s, opening, re.DOTALL)), None)
        try:
            if found == "gzip":
                content = _gunzip(content)
            elif found != "zip":
                return content, found
            else:
                with zipfile.ZipFile(io.BytesIO(content)) as archive:
                    _check_unpacked_size(sum(member.file_size for member in archive.infolist()))
                    if document := _zipped_format(archive.namelist()):
                        return content, document
                    content = archive.read(_only_table(archive.namelist()))
        except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            raise DataError(
                f"it is not a workbook or {found} archive that can be read ({error}); "
                "save it again, whole and without a password"
            ) from None
    raise DataError("it holds archives within archives; unpack it first")


def decode(content: bytes, encoding: str | None) -> tuple[str, list[str]]:
    """The text, with lines that end in a line feed, and a note on any encoding but UTF-8."""
    detected = encoding is None
    encoding = encoding or _detect_encoding(content)
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise DataError(
            f"there is no encoding {encoding!r}; give a name such as utf-8, cp1252 or shift_jis"
        ) from None
    except UnicodeError as error:
        if not detected:
            raise DataError(f"it is not in the encoding {encoding!r} ({error})") from None
        text = "\0"
    if "\0" in text and text.count("\0") > len(text) / 50:
        raise DataError(
            "it is a binary file, or text in an unknown encoding; save the table as UTF-8 CSV, "
            "Excel or Parquet, or name its encoding (--encoding)"
        )
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if codecs.lookup(encoding).name in ("ascii", "utf-8", "utf-8-sig"):
        return text, []
    advice = " If some letters look wrong, name the encoding (--encoding)." if detected else ""
    return text, [f"The text was read as {encoding}.{advice}"]


def text_format(text: str) -> str | None:
    """The name of the format; None if the text may be a delimited table."""
    opening = _PREAMBLE.sub("", text[:2_000_000], count=1)
    return next((name for name, start in _TEXT_OPENINGS.items() if re.match(start, opening)), None)


def unreadable(format_name: str) -> DataError:
    """The error for a format that is recognised but not read."""
    remedy = "unpack it first" if "archive" in format_name else "save the table as CSV or Parquet"
    return DataError(f"it is {format_name}, which imbench does not read; {remedy}")


def _detect_encoding(content: bytes) -> str:
    # The one accented letter of a file may be in its last row.
    n_bytes = _ENOUGH_ASCII if content.isascii() else len(content)
    # UTF-7 and HZ are written in ASCII, so UTF-8 text with a code like +AGE- would pass for them.
    found = chardet.detect(content, max_bytes=n_bytes, exclude_encodings=["utf-7", "hz"])
    return found["encoding"] or "utf-8"


def _gunzip(content: bytes) -> bytes:
    with gzip.GzipFile(fileobj=io.BytesIO(content)) as file:
        # Seeking unpacks without keeping anything, so a file past the limit takes no memory.
        _check_unpacked_size(file.seek(MAX_FILE_BYTES + 1))
    return gzip.decompress(content)


def _check_unpacked_size(n_bytes: int) -> None:
    if n_bytes > MAX_FILE_BYTES:
        raise DataError(
            f"it unpacks to over {MAX_FILE_BYTES / 1e9:g} GB, which is the limit; "
            "use a sample of the rows"
        )


def _zipped_format(members: list[str]) -> str | None:
    """The format of a zip file that is a document, and not an archive."""
    if "content.xml" in members or any(name.startswith("xl/") for name in members):
        return "a workbook"
    if "[Content_Types].xml" in members:
        return "a Word or PowerPoint document"
    if members and all(name.endswith(".npy") for name in members):
        return "a NumPy .npz file"
    return "an Apple Numbers document" if "Index/Document.iwa" in members else None


def _only_table(members: list[str]) -> str:
    """The one member of an archive that is neither hidden nor documentation."""
    tables = [
        name
        for name in members
        if not name.endswith(("/", ".names"))
        and not re.match(r"\.|(readme|licen[cs]e)\b", PurePosixPath(name).name, re.IGNORECASE)
    ]
    if len(tables) != 1:
        held = f"several files ({listing(tables)})" if tables else "no table"
        raise DataError(f"the zip archive holds {held}; unpack it and name the file to read")
    return tables[0]
