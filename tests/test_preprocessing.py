import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import config_context
from sklearn.decomposition import PCA
from sklearn.impute import KNNImputer
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import markovfilter as mf
from markovfilter.cli import main


@pytest.fixture
def survey_table():
    rng = np.random.default_rng(0)
    groups = np.arange(120) % 3
    table = pd.DataFrame(
        {
            "diet": np.array(["fish", "meat", "plants"])[(groups + (rng.random(120) < 0.2)) % 3],
            "age": rng.normal(30 + 5 * groups, 5),
            "income": rng.normal(2000 * groups, 2000),
            "height": rng.normal(170, 10, 120),
        }
    )
    return table.mask(rng.integers(20, size=(120, 1)) == np.arange(4))


@parametrize_with_checks([mf.TableEncoder(), mf.TableEncoder(standardize=False)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_encoding_agrees_with_pandas_and_knn_imputer(survey_table):
    numbers = survey_table.drop(columns="diet")
    one_hot = pd.get_dummies(survey_table[["diet"]], prefix_sep=" = ", dtype=float)
    one_hot[survey_table["diet"].isna()] = np.nan
    expected = pd.concat([(numbers - numbers.mean()) / numbers.std(), one_hot], axis=1)
    with config_context(transform_output="pandas"):
        encoded = mf.TableEncoder().fit_transform(survey_table)
    assert list(encoded.columns) == list(expected.columns)
    assert_allclose(encoded, KNNImputer().fit_transform(expected), atol=1e-12)


@pytest.mark.parametrize(
    "convert",
    [
        pd.DataFrame.convert_dtypes,
        lambda table: table.convert_dtypes(dtype_backend="pyarrow"),
        lambda table: table.astype({"diet": "category"}),
        lambda table: table.astype(object),
        lambda table: table.fillna({"diet": ""}),
        lambda table: table.set_axis(range(4), axis=1),
        lambda table: table.convert_dtypes().to_numpy(),
        lambda table: table.to_numpy().tolist(),
        pa.Table.from_pandas,
    ],
)
def test_container_and_missing_value_marker_do_not_matter(survey_table, convert):
    encode = mf.TableEncoder().fit_transform
    assert_allclose(encode(convert(survey_table)), encode(survey_table), atol=1e-12)


def test_pipeline_gives_the_numbers_of_the_command_line(survey_table, tmp_path):
    survey_table.to_csv(tmp_path / "in.csv", index=False)
    arguments = ["--use", ",".join(survey_table.columns), "-o", str(tmp_path / "out.csv")]
    result = CliRunner().invoke(main, ["embed", str(tmp_path / "in.csv"), *arguments])
    assert result.exit_code == 0, result.output
    pipeline = make_pipeline(mf.TableEncoder(), mf.FilteredEmbedding()).fit(survey_table)
    expected = pd.read_csv(tmp_path / "out.csv")[["phi1", "phi2"]]
    assert_allclose(
        pickle.loads(pickle.dumps(pipeline)).transform(survey_table), expected, atol=1e-6
    )


def test_numeric_codes_match_after_a_missing_value_makes_them_floats():
    encoder = mf.TableEncoder(categorical_features=["zone"]).fit(pd.DataFrame({"zone": [7, 9]}))
    assert encoder.get_feature_names_out().tolist() == ["zone = 7", "zone = 9"]
    encoded = encoder.transform(pd.DataFrame({"zone": [9, None, 8]}))
    assert encoded.tolist() == [[0, 1], [0.5, 0.5], [0, 0]]


def test_boolean_column_is_numeric_with_or_without_missing_values():
    for dtype in "boolean", object:
        table = pd.DataFrame({"smokes": pd.array([True, False, None], dtype)})
        encoded = mf.TableEncoder(standardize=False).fit_transform(table)
        assert encoded.ravel().tolist() == [1, 0, 0.5]


def test_rare_categories_are_merged():
    table = pd.DataFrame({"city": ["Rome"] * 5 + [f"town {i}" for i in range(80)]})
    encoded = mf.TableEncoder().set_output(transform="pandas").fit_transform(table)
    assert encoded.shape == (85, 50)
    assert encoded[["city = Rome", "city = (other)"]].sum().tolist() == [5, 32]


def test_constant_and_empty_columns_add_no_distance():
    table = pd.DataFrame({"x": [1, 2, 3, 4], "constant": [0.1, 0.1, 0.1, None], "empty": np.nan})
    table["no category"] = pd.Categorical([None] * 4, ["a"])
    assert_array_equal(mf.TableEncoder().fit_transform(table)[:, 1:], np.zeros((4, 2)))


def test_auto_keeps_the_scales_of_principal_components_and_sparse_matrices():
    X = np.random.default_rng(0).normal(size=(100, 3)) * [1, 5, 20]
    for unscaled in PCA().fit_transform(X), pd.DataFrame(X, columns=["PC1", "PC_2", "X_pca3"]):
        assert_array_equal(mf.TableEncoder().fit_transform(unscaled), unscaled)
    assert_array_equal(mf.TableEncoder().fit_transform(sparse.csr_array(X)).toarray(), X)
    assert_array_equal(mf.TableEncoder().fit_transform(X), mf.standardize(X))
    assert_allclose(
        mf.TableEncoder(standardize=True).fit_transform(sparse.csr_array(X)), mf.standardize(X)
    )


def test_numbers_stored_as_strings_warn():
    with pytest.warns(UserWarning, match=r"'age'.*such as '\?'.*to_numeric"):
        mf.TableEncoder().fit(pd.DataFrame({"age": ["31", "4.5", "?"]}))


@pytest.mark.parametrize(
    ("options", "X", "message"),
    [
        ({"standardize": "yes"}, [[1]], "standardize must be.*'yes'"),
        ({"categorical_features": ["b"]}, pd.DataFrame({"a": [1]}), "has 'b'"),
        ({"categorical_features": [1]}, [[1]], "has 1"),
        ({}, pd.DataFrame({"a": [1, 2], "b": [1, np.inf]}), "'b' of X holds inf"),
        ({}, sparse.csr_array([[0, np.nan]]), "'x1' of X holds nan"),
        ({}, pd.DataFrame({"day": pd.to_datetime(["2020-01-01"])}), "'day' of X has the type"),
        ({}, pd.DataFrame({"a": []}), r"shape \(0, 1\)"),
    ],
)
def test_invalid_input_raises(options, X, message):
    with pytest.raises(ValueError, match=message):
        mf.TableEncoder(**options).fit(X)


def test_text_in_a_fitted_numeric_column_raises(survey_table):
    with pytest.raises(ValueError, match=r"'age' of X must hold numbers.*'old'"):
        mf.TableEncoder().fit(survey_table).transform(survey_table.assign(age="old"))


@pytest.mark.parametrize("columns", [["diet", "age"], ["age", "height"]])
def test_estimator_error_names_the_encoder(survey_table, columns):
    with pytest.raises(ValueError, match=r"use markovfilter\.TableEncoder"):
        mf.FilteredEmbedding().fit(survey_table[columns])
