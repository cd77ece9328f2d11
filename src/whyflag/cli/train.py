"""`whyflag train`."""

from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from whyflag.cli.options import LabelColumn, NormalLabel, TextColumn
from whyflag.errors import WhyflagError


def require_training() -> None:
    if not all(map(find_spec, ("torch", "transformers", "onnx", "onnxscript", "sklearn"))):
        raise WhyflagError('training needs its extra; in a clone, run pip install ".[train]"')


def train(
    corpus: Annotated[
        str,
        typer.Argument(help="A labelled file, a public corpus's name, or a recipe (.toml)."),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The model folder to write.")],
    base: Annotated[
        str | None,
        typer.Option(help="Start from `default`, a model folder or a Hugging Face encoder."),
    ] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="Passes over the posts.")] = None,
    learning_rate: Annotated[float | None, typer.Option(min=0, help="The encoder's.")] = None,
    seed: Annotated[
        int | None, typer.Option(help="Makes a run repeatable; 0 if not given.")
    ] = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    normal_label: NormalLabel = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace a model that is in the folder.")
    ] = False,
) -> None:
    """Train a model. Repeat an interrupted command to resume it."""
    require_training()
    from whyflag.corpora.corpus import read_examples
    from whyflag.corpora.public.catalogue import CORPORA, measuring_texts

    # A fault in the user's file should not wait for torch to load.
    path, examples = Path(corpus), None
    if path.suffix != ".toml":
        examples = read_examples(
            corpus, text_column=text_column, label_column=label_column, normal_label=normal_label
        )

    from whyflag.training.detector.recipe import Recipe
    from whyflag.training.detector.train import train

    if examples is None:
        recipe = Recipe.load(path)
        corpora = {name: list(CORPORA[name]()) for name in recipe.corpora}
    else:
        recipe, corpora = Recipe.for_posts(len(examples)), {path.name: examples}
    given = {"epochs": epochs, "learning_rate": learning_rate, "seed": seed}
    schedule = replace(recipe.schedule, **{k: v for k, v in given.items() if v is not None})  # type: ignore[arg-type]
    recipe = replace(recipe, base=base or recipe.base, schedule=schedule)
    forbidden = measuring_texts() if recipe.skip_measuring_texts else ()
    train(corpora, recipe, output, forbidden=forbidden, overwrite=overwrite)
    typer.echo(f"Wrote {output}; its README.md has the validation figures.", err=True)
