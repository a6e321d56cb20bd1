"""Weka's ARFF files. `prepare_inputs.py` gets a copy of this function."""

import csv
import io
import re

ARFF = r"(?i)\s*(%.*\n\s*)*@relation\s"


def arff_to_csv(text: str, most: float = float("inf")) -> tuple[str, list[str]]:
    """The table as CSV, cut off after `most` characters, and its nominal attributes."""
    token = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[^,\s{}]+""")

    def values(line: str) -> list[str]:
        cells = token.findall(line)
        return [re.sub(r"\\(.)", r"\1", it[1:-1]) if it[0] in "'\"" else it for it in cells]

    header, data = re.split(r"(?im)^[ \t]*@data\b", text, maxsplit=1)
    attributes = re.findall(r"(?im)^[ \t]*@attribute\s+(.*)", header)
    names = [values(line)[0] for line in attributes]
    nominal = {values(line)[0]: values(line)[1] for line in attributes if "{" in line}
    absent = [nominal.get(name, "0") for name in names]  # what a sparse row leaves unsaid
    writer = csv.writer(file := io.StringIO())
    writer.writerow(names)
    for line in map(str.strip, io.StringIO(data, newline=None)):
        if line.startswith("{"):
            row, pairs = absent.copy(), values(line[: line.rindex("}")].partition("},")[0])
            for index, value in zip(pairs[::2], pairs[1::2], strict=True):
                row[int(index)] = value
            writer.writerow(row)
        elif line and not line.startswith("%"):
            row = values(re.sub(r"\s%[^'\"]*$|,\s*\{[\d.]+\}$", "", line))  # a comment, a weight
            writer.writerow(row if len(row) == len(names) else line.split(","))
        if file.tell() > most:
            break
    return file.getvalue(), list(nominal)
