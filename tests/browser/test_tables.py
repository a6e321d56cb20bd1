import gzip
import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from benchmarks.harness import button, metric, slider
from tests.browser.actions import choose, open_tab, sees, train, upload
from tests.test_tabular import shop

HOSTILE = "<img src=//example.invalid/x> **$x$**"


def test_housing_from_training_to_what_if(visit):
    page = visit("housing_regressor")
    train(page)
    expect(metric(page, "Test RMSE")).to_have_text(re.compile(r"^\$4\d,\d00$"))
    expect(page.get_by_role("row", name="Linear regression")).to_contain_text("$74,600")
    open_tab(page, "Scaling")
    sees(page, "A box holds")
    open_tab(page, "Results")
    sees(page, "$500,001")
    sees(page, "Permutation importance")
    open_tab(page, "Map and what if")
    price = metric(page, "Predicted price").inner_text()
    slider(page, "Median income ($10,000s)").press("End")
    expect(metric(page, "Predicted price")).not_to_have_text(price)
    sees(page, "outside what the network has seen")
    expect(page).to_have_url(re.compile("MedInc=20"))
    page.locator(".st-key-map .point").first.click(force=True)
    expect(metric(page, "Actual price")).to_be_visible()


def test_your_own_table_from_upload_to_predictions(visit):
    page = visit("housing_regressor?data=table")
    frame = shop().rename(columns={"area": HOSTILE})
    frame.loc[100:, "town"] = frame.town[100:].replace("Cc", "Aa")  # a rare class
    upload(
        page, "shop.csv", b"Sales\n\n" + frame.to_csv(sep=";", decimal=",", index=False).encode()
    )
    sees(page, "Regression from 4 features")
    train(page)
    expect(metric(page, "R²")).to_have_text(re.compile(r"^0\.9"))
    open_tab(page, "Results")
    sees(page, "Permutation importance")

    open_tab(page, "Predict new rows")
    sees(page, "They need these columns")
    upload(page, "few.csv", b"age,town,sold\n3,Aa,2021-01-01\n", index=1)
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text("**$x$**")
    upload(page, "new.csv", frame.iloc[:5, 3::-1].to_csv(index=False).encode(), index=1)
    with page.expect_download() as download:
        button(page, "Download 5 rows with predictions").click()
    answers = pd.read_csv(download.value.path())["predicted price"]
    assert (answers - frame.price[:5]).abs().max() < 600

    upload(page, "few.csv", b"age\n3\n", index=1)
    sees(page, "The file lacks")
    choose(page, "Target", "town")
    sees(page, "Classification into 3 classes")
    train(page, 2)
    open_tab(page, "Curves")
    sees(page, "Recall of “Cc”")
    expect(metric(page, "Balanced accuracy")).to_have_text(re.compile(r"%$"))
    open_tab(page, "Predict new rows")
    sees(page, "They need these columns")
    expect(page.get_by_text("The file lacks")).to_have_count(0)
    open_tab(page, "Results")
    sees(page, "Confusion matrix")


def test_each_guess_is_shown_and_corrected(visit):
    page = visit("housing_regressor?data=table")
    rows = "".join(
        f"{np.datetime64('2024-01-01') + n};{['Łódź', 'łódź'][n % 2]};{n % 9 or -999};{n % 3 + 1}\n"
        for n in range(60)
    )
    upload(page, "a.data.gz", gzip.compress(f"day;town;dose;kind\n{rows}".encode("cp1250")))
    sees(page, "Classification into 3 classes")
    sees(page, "The rows run in time order, so the test rows are the latest")
    page.get_by_text("A number", exact=True).click()
    sees(page, "Regression from 3 features")
    choose(page, "Test on", "A random fifth")
    sees(page, "a random test may flatter")

    choose(page, "Target", "dose")
    page.get_by_text("Yes, it means missing").click()
    sees(page, "Left out 7 rows")
    choose(page, "Encoding", "Central European (1250)")
    sees(page, "2024-01-01;Łódź;-999;1")
    sees(page, "Left out 7 rows")

    choose(page, "Target", "town")
    sees(page, "“town” never changes")
    choose(page, "Correct a column", "town")
    page.get_by_text("Merge spellings").click()
    sees(page, "Classification into 2 classes")
    choose(page, "Header row", "None")
    sees(page, "61 rows and 4 columns")
    choose(page, "Separator", "Comma")
    sees(page, "61 rows and 1 column")

    upload(page, "open.csv", b'size,price\n1,"2\n' + b"3,4\n5,6\n" * 15)
    sees(page, "open.csv: Several rows seem to run into one cell")
    page.get_by_role("combobox", name="Quotes").first.click()
    page.get_by_role("option", name="None").click()
    sees(page, "open.csv: 31 rows and 2 columns")
    expect(page.get_by_text("Several rows seem")).to_have_count(0)


def test_a_table_that_cannot_be_trained_leaves_the_earlier_run_in_view(visit):
    page = visit("housing_regressor?data=table")
    upload(page, "shop.csv", shop().to_csv(index=False).encode())
    train(page)
    upload(page, "short.csv", b"a,b\n1,2\n3,4\n5,6\n7,8\n9,10\nask,12\n")
    sees(page, "Training needs 20")
    sees(page, "In “a”, 1 cell could not be read")
    sees(page, "Train predicts price in shop.csv")
    expect(metric(page, "R²")).to_have_text(re.compile(r"^0\.9"))


def test_each_ambiguous_column_is_asked_about(visit):
    page = visit("housing_regressor?data=table")
    rows = "".join(f"{n % 7 + 1},{n + 201}\t{n % 9 + 1},{n + 101}\n" for n in range(60))
    upload(page, "a.tsv", f"size\tprice\n{rows}".encode())
    for name in ["size", "price"]:
        sees(page, f"“{name}” can be read in two ways")
        question = page.get_by_test_id("stRadio").filter(has_text=f"In “{name}”")
        question.get_by_text("Number (1,234.5)").click()
    sees(page, "Regression from 1 feature")


def test_an_identifier_does_not_change_the_likely_target(visit):
    page = visit("housing_regressor?data=table")
    rows = "".join(f"{n + 1},{n * 37 % 11}.5,{'ab'[n % 2]}x\n" for n in range(60))
    upload(page, "flowers.csv", f"Id,petal,species\n{rows}".encode())
    sees(page, "Classification into 2 classes")
