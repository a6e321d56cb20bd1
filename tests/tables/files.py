"""Made-up files in each format. The classics copy only the shape of the public files."""

import io
import zipfile

import numpy as np
import openpyxl

ROWS = 120
RNG = np.random.default_rng(0)
ARFF = """% A comment
@RELATION 'two words'
@ATTRIBUTE 'floor area' REAL
@attribute kind {'old, small', "it's new"}
@attribute\tclass{1,2}

@DATA
1.5,'old, small',1
% another
?, 'it\\'s new', 2 % and one more
{1 "it's new", 2 2}
{0 7}
"""


def zipped(parts, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", compression, compresslevel=1) as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return file.getvalue()


def workbook(*sheets, extra=None):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    if extra:
        sheet[extra] = 1
    book.save(content := io.BytesIO())
    return content.getvalue()


def ods(rows):
    def cell(value):
        kind = "string" if isinstance(value, str) else "float"
        typed = f'office:value-type="{kind}"' + f' office:value="{value}"' * (kind == "float")
        return f"<table:table-cell {typed}><text:p>{value}</text:p></table:table-cell>"

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="One">{body}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<a/>", "content.xml": content})


def real(low, high, form="{:.2f}"):
    return [form.format(value) for value in RNG.uniform(low, high, ROWS)]


def whole(low, high, form="{}"):
    return [form.format(value) for value in RNG.integers(low, high + 1, ROWS)]


def pick(values):
    return RNG.choice(values.split("/"), ROWS).tolist()


def lines(separator, *columns, end="\n"):
    return "".join(separator.join(row) + end for row in zip(*columns, strict=True))


def count(form="{}"):
    return [form.format(number + 1) for number in range(ROWS)]


PEOPLE = lines(
    ", ", whole(17, 90), pick("Private/State-gov/?"), whole(20_000, 900_000), pick("<=50K./>50K.")
)
YEARS = ",".join(f'"{year}"' for year in range(2015, 2022))
CLASSICS = {  # the text, its rows and columns, the likely target, and whether that has classes
    "housing.data": (
        lines(
            " ",
            real(0, 9, "{:8.5f}"),
            whole(0, 1, "{:2}"),
            real(4, 8, "{:7.4f}"),
            whole(1, 24, "{:3}"),
            real(200, 700, "{:6.1f}"),
            real(5, 50, "{:6.2f}"),
        ),
        (ROWS, 6),
        "Column 6",
        False,
    ),
    "iris.data": (
        lines(",", *[real(1, 7, "{:.1f}") for _ in range(4)], sorted(pick("Iris-a/Iris-b/Iris-c")))
        + "\n",
        (ROWS, 5),
        "Column 5",
        True,
    ),
    "adult.test": ("|1x3 Cross validator\n" + PEOPLE + "\n", (ROWS, 4), "Column 4", True),
    "auto-mpg.data": (
        lines(
            "   ",
            real(9, 46, "{:.1f}"),
            whole(3, 8),
            pick("130.0/?    /95.00/88.00"),
            whole(1600, 5000, "{}."),
            [f'{n % 3 + 1}\t"car\'s make {n}"' for n in range(ROWS)],
        ),
        (ROWS, 6),
        "Column 1",
        False,
    ),
    "house-votes-84.data": (
        lines(",", pick("republican/democrat"), *[pick("y/n/y/n/?") for _ in range(5)]),
        (ROWS, 6),
        "Column 1",
        True,
    ),
    "wine.data": (
        lines(
            ",",
            sorted(whole(1, 3)),
            real(11, 15),
            [it[1:] for it in real(0, 0.9)],
            whole(278, 1680),
        ),
        (ROWS, 4),
        "Column 1",
        True,
    ),
    "breast-cancer-wisconsin.data": (
        lines(
            ",", whole(10**6, 2 * 10**6), whole(1, 10), pick("1/10/5/?"), whole(1, 10), pick("2/4")
        ),
        (ROWS, 5),
        "Column 5",
        True,
    ),
    "wdbc.data": (
        lines(",", count("84{}7"), ["M", "B"] * (ROWS // 2), count("1{}.5"), count("0.0{}1")),
        (ROWS, 4),
        "Column 2",
        True,
    ),
    "abalone.data": (
        lines(",", pick("M/F/I"), real(0, 1, "{:.3f}"), real(0, 2, "{:.3f}"), whole(3, 23)),
        (ROWS, 4),
        "Column 4",
        False,
    ),
    "seeds_dataset.txt": (
        lines(
            "\t",
            real(10, 21),
            [it + "\t" * (n % 17 == 5) for n, it in enumerate(real(12, 17))],
            real(0, 1),
            sorted(whole(1, 3)),
        ),
        (ROWS, 4),
        "Column 4",
        True,
    ),
    "AirQualityUCI.csv": (
        "Date;Time;CO(GT);NOx(GT);AH;;\r\n"
        + lines(
            ";",
            [f"{10 + n // 24}/03/2004" for n in range(ROWS)],
            [f"{n % 24:02}.00.00" for n in range(ROWS)],
            pick("2,6/2/-200/-200,0/1,2"),
            pick("166/-200/1031/62"),
            [it.replace(".", ",") for it in real(0, 2, "{:.4f}")],
            end=";;\r\n",
        )
        + ";;;;;;\r\n" * 9,
        (ROWS, 5),
        "AH",
        False,
    ),
    "titanic.csv": (
        "PassengerId,Survived,Pclass,Name,Sex,Age,Fare,Embarked\n"
        + lines(
            ",",
            count(),
            whole(0, 1),
            whole(1, 3),
            count('"Smith, Mr. ""Jo"" {}"'),
            pick("male/female"),
            pick("22/38//0.92"),
            real(5, 90, "{:.4f}"),
            pick("S/C/Q/"),
        ),
        (ROWS, 8),
        "Survived",
        True,
    ),
    "telco.csv": (
        "customerID,gender,tenure,PaymentMethod,TotalCharges,Churn\n"
        + lines(
            ",",
            count("{:04}-VHVEG"),
            pick("Male/Female"),
            whole(0, 72),
            pick("Mailed check/Card (automatic)"),
            [" ", *real(20, 8000)[1:]],
            pick("Yes/No"),
        ),
        (ROWS, 6),
        "Churn",
        True,
    ),
    "bank.csv": (
        '"age";"job";"default";"balance";"poutcome";"y"\n'
        + lines(
            ";",
            whole(19, 87),
            pick('"admin."/"unknown"'),
            pick('"no"/"yes"'),
            whole(-900, 9000),
            pick('"unknown"/"failure"'),
            pick('"no"/"yes"'),
        ),
        (ROWS, 6),
        "y",
        True,
    ),
    "mnist_test.csv": (
        lines(
            ",",
            whole(0, 9),
            *[["0"] * ROWS] * 300,
            *[pick("0/0/253/17")] * 184,
            *[["0"] * ROWS] * 300,
        ),
        (ROWS, 785),
        "Column 1",
        True,
    ),
    "pixels.csv": (
        "label,1x1,1x2,1x3\n" + lines(",", whole(0, 9), *[whole(0, 255)] * 3),
        (ROWS, 4),
        "label",
        True,
    ),
    "winequality.csv": (
        '"fixed acidity";"pH";"quality"\n' + lines(";", real(4, 15), real(3, 4), whole(3, 8)),
        (ROWS, 3),
        "quality",
        False,
    ),
    "API_world_bank.csv": (
        '\ufeff"Data Source","World Development Indicators",\r\n\r\n'
        '"Last Updated Date","2024-06-28",\r\n\r\n'
        f'"Country Name","Country Code","Indicator Name",{YEARS},\r\n'
        + lines(
            ",",
            count('"Land {}, Rep."'),
            count('"C{}"'),
            ['"GDP (current US$)"'] * ROWS,
            ['""'] * ROWS,
            *[real(1, 99, '"{:.7f}"') for _ in range(6)],
            end=",\r\n",
        ),
        (ROWS, 10),
        "2021",
        False,
    ),
    "prices.csv": (
        "Price,Close,Volume\nTicker,ABC,ABC\nDate,,\n"
        + lines(
            ",",
            [str(np.datetime64("2020-01-01") + n) for n in range(ROWS)],
            real(9, 99),
            whole(99, 9999),
        ),
        (ROWS, 3),
        "Volume",
        False,
    ),
}
