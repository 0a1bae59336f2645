// What is known of the libraries. Names are matched without their modules, since those have moved
// between versions and a star import hides them.
import type { Role } from './value';

const words = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));

/** When nothing in the notebook binds them, these are modules or built-ins, and not data. */
export const USUAL_NAMES = words(`pd np pl plt sns sm smf tf keras torch nn xgb lgb sklearn
  stats metrics preprocessing model_selection cross_validation linear_model datasets svm tree os
  models optim transforms ensemble neighbors glob json h5py nltk cv2 random math re pickle joblib F scipy time int float str bool object list dict set tuple len
  abs sum min max round sorted`);

const KNOWN_MODULES =
  /^(np|numpy|pd|pandas|scipy|sklearn|statsmodels|sm|torch|tf|tensorflow|keras|xgb|xgboost|lgb|lightgbm|catboost|polars)\b/;
/** Functions of other modules may pick rows, or train models, in ways that nothing here knows. */
export const isForeign = (path: string): boolean => path.includes('.') && !KNOWN_MODULES.test(path);
/** Those that only work on an example, or ask the user for one. */
export const TOOLS =
  /^(re|string|random|math|itertools|nltk|spacy|cv2|PIL|streamlit|gradio|ipywidgets|google\.colab)\./;

/** The first match decides. Any other class that is fitted is a model. */
export const ROLES: readonly (readonly [RegExp, Role])[] = [
  [/SMOTE|^ADASYN$|OverSampler$/, 'oversampler'],
  [
    /UnderSampler$|^(NearMiss|TomekLinks|ClusterCentroids|AllKNN|OneSidedSelection)$/,
    'undersampler'
  ],
  [/^(Repeated)?(Edited|Condensed)NearestNeighbou?rs?$|^NeighbourhoodCleaning/, 'undersampler'],
  // These work row by row, only list categories, or only explain a model.
  [/^(Label|OneHot|Ordinal|Binary|BaseN|Hashing|Categorical|Transaction)Encoder$/, 'inert'],
  [/Binarizer$|^(Normalizer|PolynomialFeatures|FunctionTransformer|FeatureHasher)$/, 'inert'],
  [/^(Hashing|Dict)Vectorizer$|^(ImageDataGenerator|PermutationImportance|RBFSampler)$/, 'inert'],
  [/Explainer$|RandomProjection$|^(MissingIndicator|StringIndexer|VectorAssembler)$/, 'inert'],
  [/(Scaler|Imputer|Vectorizer|Transformer|Encoder|Discretizer|Tokenizer|PCA|SVD)$/, 'transformer'],
  [
    /^Select|Selector$|^(RFE|RFECV|SFS|BorutaPy|VarianceThreshold|Generic\w+Select)$/,
    'transformer'
  ],
  [/^(NMF|FastICA|FactorAnalysis|TSNE|UMAP|Isomap|MDS|LatentDirichletAllocation)$/, 'transformer'],
  [/Embedding$|^(Normalization|TextVectorization|Winsorizer|KNN|MICE|SoftImpute)$/, 'transformer'],
  [/KMeans$|DBSCAN$|Clustering$|Mixture$|^(MeanShift|Birch|AffinityPropagation|GMM)$/, 'cluster'],
  [/^(KModes|KPrototypes|KMedoids|OPTICS|NearestNeighbors|KernelDensity|KElbow\w+)$/, 'cluster'],
  [/^(IsolationForest|LocalOutlierFactor|OneClassSVM|EllipticEnvelope)$/, 'cluster']
];

export const SELECTORS = /^Select|Select(or)?$|^(RFE|RFECV|SFS|BorutaPy|VarianceThreshold)$/;
/** Transformers that look at the target if they are given it. */
export const SUPERVISED =
  /^Select|Select(or)?$|^(RFE|SFS|Boruta|PLS|LDA)|Discriminant|(Target|WOE|CatBoost|LeaveOneOut|JamesStein|MEstimate|Mean|GLMM)Encoder/;
export const CHAINS = words(`Pipeline make_pipeline ColumnTransformer make_column_transformer
  FeatureUnion make_union DataFrameMapper`);
export const SEARCHES = /Search(CV)?$|^(Hyperband|BayesianOptimization)$/;
export const BASELINES = /^Dummy/;

/** Models that take their data when they are made, and the position of the features. */
export const MADE_WITH_DATA: readonly (readonly [RegExp, number])[] = [
  [/^([OWG]LS|GL[MS]|RLM|(MN)?Logit|Probit|Poisson|QuantReg|ols|wls|glm|logit|probit)$/, 1],
  [/^(S?ARI?MAX?|AR|AutoReg|VAR|ExponentialSmoothing|SimpleExpSmoothing|Holt)$/, 0]
];
/** These learn from the rows that they are made with. */
export const EMBEDDINGS = words('Word2Vec Doc2Vec FastText TfidfModel LdaModel LsiModel');

export const FITS = words('fit fit_generator partial_fit train_on_batch fit_on_texts adapt search');
export const TRANSFORMS = words(`transform texts_to_sequences texts_to_matrix sequences_to_matrix
  kneighbors`);
export const RESAMPLES = words('fit_resample fit_sample');
export const PREDICTIONS: ReadonlyMap<string, 'labels' | 'scores'> = new Map([
  ...[...words('predict predict_classes forecast get_forecast get_prediction staged_predict')].map(
    name => [name, 'labels'] as const
  ),
  ...[
    ...words(`predict_proba predict_log_proba decision_function predict_generator
      predict_on_batch`)
  ].map(name => [name, 'scores'] as const)
]);
/** Models whose `predict` gives scores. */
export const SCORERS = /^(Sequential|Model|Booster|(MN)?Logit|logit|Probit|probit|GLM|glm|model)$/;
/** Only a network has these. */
export const NETWORK_METHODS = words('parameters named_parameters compile zero_grad forward');
/** Names of the notebook's own functions that train a model which is written out by hand. */
export const TRAINERS =
  /^(?!.*(plot|show|print|prep|data|save|split|scal|build|creat)).*(train|fit|regression|descent|model|knn|network|classif|perceptron)/i;
export const SCORES = words('score evaluate evaluate_generator test_on_batch');
/** What a fitted object tells of the columns. */
export const RANKINGS = words(`feature_importances_ coef_ support_ ranking_ scores_ pvalues_ pvalues
  get_support k_feature_idx_ k_feature_names_ feature_importance get_feature_importance get_fscore`);
export const COEFFICIENTS = words('intercept_ params summary summary2 rsquared tree_ get_weights');
export const VALIDATION = [
  ...words('validation_data validation_set eval_set evals valid_sets watchlist')
];
export const CROSS_VALIDATIONS = words(`cross_val_score cross_validate cross_val_predict
  learning_curve validation_curve permutation_test_score`);
/** Functions that take a fitted model and rows, and score it. */
export const MODEL_SCORERS =
  /confusion|roc_curve|recall_curve|from_estimator|eval|score|accuracy|report/i;
export const METRICS =
  /score$|error$|loss$|accuracy|confusion|^classification_report|_curve$|auc|^(r?ms[el]+|map?e|r2|crosstab|matthews_corrcoef|from_predictions|criterion|plot_roc|evaluate)$|entropy|deviance|_support$/i;
/** These call the function that they are given again and again. */
export const OPTIMISERS = words(`fmin optimize minimize gp_minimize forest_minimize
  BayesianOptimization interact interactive`);

export const SPLITTERS = /(KFold|Split|^Leave\w+Out)$/;

export const READERS = /^(read|scan)_|^(load|loadtxt|genfromtxt|loadmat|open|from_csv)$/;
/** These give a data set that is kept in files. */
export const STORES =
  /^(read|scan)_|^(load|loadtxt|genfromtxt|loadmat|open|listdir|glob)$|_directory$|Folder$/;
/** These read a folder of pictures or texts, whatever its path is made of. */
export const FOLDERS = /_directory$|Folder$/;
export const ARCHIVES = /(loadmat|^(np|numpy)\.load|^h5py\.File)$/;
/** These read one picture or recording, which is one row. */
export const ITEM_READERS = /(imread|load_img|dcmread|Image\.open|librosa\.load|wavfile\.read)$/;
export const WRITERS = /^(to|write)_(csv|parquet|excel|pickle|feather|json)$|^(save|savetxt|dump)$/;
/** Classes that hold data of their own. */
export const DATASETS = /datasets?\.|Dataset$|Folder$|^(DataFrame|Series|File)$/;
/** These make room for data, or a number. */
export const BLANKS = words(`full ndarray
  list dict set tuple defaultdict OrderedDict int float str round abs min max sum ceil floor sqrt
  log exp time now format join type isinstance bool input randint from_pretrained`);
export const GENERATORS = words('RandomState default_rng Random');
export const RANDOM = words('rand random uniform random_sample permutation choice binomial');
export const SHOWS = words('print pprint display');
export const PLOTS =
  /^(matplotlib|seaborn|plotly|pylab|plt|sns)\b|plot|scatter|contour|^(im)?show$/;

export const STATISTICS = words(`mean median mode std var min max quantile percentile average ptp
  nanmean nanmedian nanstd nanmin nanmax nanpercentile amin amax describe value_counts mad stdev
  most_common boxcox_normmax cov`);
/** Those that a table's groups can be reduced by, besides the above. */
export const TOTALS = words('sum count size nunique first last agg aggregate norm');
/** Statistics by which columns are chosen. */
export const CRITERIA =
  words(`corr corrwith corrcoef chi2 f_classif f_regression mutual_info_classif
  mutual_info_regression pearsonr spearmanr skew`);
/** Functions that learn from a column and transform it in one go. */
export const SCALINGS = words(`scale minmax_scale maxabs_scale robust_scale quantile_transform
  power_transform zscore qcut winsorize whiten minmax_scaling`);
/** Calls that put their other arguments into the values of the first. */
export const BLENDS = words(`fillna fill_null fill_nan replace where mask map clip nan_to_num impute
  combine_first update add sub subtract mul multiply div divide truediv dot matmul maximum minimum
  cut digitize boxcox1p Normalize`);
export const SIDE_BY_SIDE = words('hstack column_stack dstack merge join merge_asof');
export const END_TO_END = words('concat concatenate vstack row_stack cat append ConcatDataset');
export const WINDOWS = words('rolling expanding ewm resample');
/** After these, the result is an array. */
export const ARRAYS = words(`values to_numpy as_matrix toarray todense reshape ravel flatten array
  asarray matrix tensor as_tensor from_numpy`);
export const TABLES = words('DataFrame Series from_dict from_records json_normalize');
/** These say something of a table without holding its rows. */
export const DESCRIPTIONS = words(`columns dtypes dtype ndim name names info keys unique nunique
  feature_names target_names classes_ vocabulary_ word_index get_feature_names any all
  get_feature_names_out history`);

const SIDES = [
  /train|(^|_|^[xy])trn?($|_|\d)/i,
  /test|(^|_|^[xy])(te|tst)($|_|\d)/i,
  /valid|(^|_|\b[xy])(val|dev)($|_|[XY\d])|holdout/i
];

/** The side of a split that a name speaks of: 0 to train, 1 to test and 2 to validate. */
export function sideNamed(name: string): number | undefined {
  const sides = SIDES.filter(pattern => pattern.test(name));
  return sides.length === 1 ? SIDES.indexOf(sides[0]!) : undefined;
}
