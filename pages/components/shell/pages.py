"""The pages, in the order of the top bar. To add one, add its file and an entry here."""

from dataclasses import dataclass

from core.data.sources import Trait


@dataclass(frozen=True, eq=False)
class Page:
    file: str
    name: str  # in the top bar
    icon: str
    title: str
    introduction: str
    blurb: str = ""  # on the home page
    trains: Trait | None = None  # the trait of the data sets that it trains on


PAGES = [
    HOME := Page(
        "streamlit_app.py",
        "Home",
        "hub",
        "MLP Playground",
        "Learn how multilayer perceptrons work by playing with real ones.",
    ),
    LESSONS := Page(
        "pages/lessons.py",
        "Lessons",
        "school",
        "Lessons",
        "From one unit to reading digits. Guess, run the real thing, see why, then try.",
    ),
    PLAYGROUND := Page(
        "pages/playground.py",
        "Playground",
        "scatter_plot",
        "Playground",
        "Build a small network on the diagram, press Train, and watch it learn a shape.",
        "Build a small network, and watch it learn a shape.",
        trains="plane",
    ),
    EXPLORER := Page(
        "pages/activation_explorer.py",
        "Activations",
        "show_chart",
        "Activation explorer",
        "What does the activation function do, and which should you pick?",
        "From one curve to softmax and deep stacks.",
    ),
    DESCENT := Page(
        "pages/gradient_descent.py",
        "Descent",
        "landscape",
        "Gradient descent",
        "Learning is walking downhill on the loss, and backpropagation finds which way is down.",
        "Race four optimisers downhill, then backpropagate by hand.",
    ),
    MNIST := Page(
        "pages/mnist_trainer.py",
        "MNIST",
        "model_training",
        "MNIST trainer",
        "Teach a network to read 60,000 handwritten digits. Then move a slider and see what "
        "breaks.",
        "Train a digit reader to 98% in a few seconds.",
        trains="pictures",
    ),
    DRAW := Page(
        "pages/draw_digit.py",
        "Draw",
        "draw",
        "Draw a digit",
        "Write a digit or a whole number. It is read as the pen moves.",
        "Have your handwriting read while the pen moves, and see why.",
    ),
    HOUSING := Page(
        "pages/housing_regressor.py",
        "Housing",
        "home_work",
        "Housing regressor",
        "Predict a district's median house price from eight numbers, or bring a table of your own.",
        "Predict California's house prices, or a table of your own.",
        trains="table",
    ),
    COMPARE := Page(
        "pages/compare_runs.py",
        "Compare",
        "stacked_line_chart",
        "Compare runs",
        "See what you changed, and what it did.",
        "Lay your runs side by side, or sweep a setting.",
    ),
]
