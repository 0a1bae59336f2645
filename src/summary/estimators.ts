import { lastName } from '../dataflow/values';

/** Each pattern matches the start of a class's name. */
const MODELS: readonly [RegExp, string][] = [
  [/^Dummy/, 'a baseline guess'],
  [/^(Balanced)?RandomForest|^ExtraTrees/, 'a random forest'],
  [/^(Hist)?GradientBoosting/, 'a gradient-boosted model'],
  [/^XGB/, 'an XGBoost model'],
  [/^LGBM/, 'a LightGBM model'],
  [/^CatBoost/, 'a CatBoost model'],
  [/^AdaBoost/, 'an AdaBoost model'],
  [/^DecisionTree/, 'a decision tree'],
  [/^Logi(sticRegression|t$)/, 'a logistic regression'],
  [/^(LinearRegression|OLS$|ols$)/, 'a linear regression'],
  [/^(Ridge|Lasso|ElasticNet|SGD[CR]|Perceptron|GLM|\w+Ridge$)/, 'a linear model'],
  [/^(Poisson|Tweedie|Gamma|Huber|Quantile)Regressor|^LinearDiscriminant/, 'a linear model'],
  [/^(Linear|Nu)?SV[CR]$/, 'a support vector machine'],
  [/^KNeighbors|^NearestNeighbors/, 'a nearest-neighbours model'],
  [/^\w+NB$/, 'a naive Bayes model'],
  [/^MLP|^Sequential$|^Keras[CR]/, 'a neural network'],
  [/^(Voting|Stacking|Bagging)/, 'a combination of models'],
  [/^(MiniBatch)?KMeans|^H?DBSCAN|Clustering$|Mixture$/, 'a model that groups similar rows'],
  [/^(IsolationForest|LocalOutlierFactor|OneClassSVM)/, 'a model that spots unusual rows'],
  [/^(S?ARIMAX?|Prophet|ExponentialSmoothing|AutoReg)$/, 'a forecasting model'],
  [/^(?!TransformedTarget|Calibrated|OneVs|MultiOutput)\w*(Classifier|Regressor)$/, 'a model']
];

/** What a transformer does, with the verb first and in its plain form. */
const TRANSFORMERS: readonly [RegExp, string][] = [
  [/Imputer$/, 'fill in missing values'],
  [/Scaler$|^Normalizer$/, 'put numbers on a common scale'],
  [/^(Power|Quantile)Transformer$/, 'even out skewed numbers'],
  [/Encoder$|LabelBinarizer$|^DictVectorizer$/, 'turn categories into numbers'],
  [/Vectorizer$/, 'turn text into word counts'],
  [/^TfidfTransformer$/, 'give rare words more weight'],
  [/PCA$|^(TruncatedSVD|TSNE|UMAP|NMF|FastICA)$/, 'condense many columns into a few'],
  [/^(PolynomialFeatures|SplineTransformer)$/, 'derive new columns from the numbers'],
  [/^KBinsDiscretizer$/, 'group numbers into bands'],
  [
    /^(Select(KBest|Percentile|FromModel)|RFE|RFECV|VarianceThreshold)$/,
    'pick the most useful columns'
  ],
  [/SMOTE|^ADASYN$|^Random(Over|Under)Sampler$|^NearMiss$/, 'even out rare and common outcomes']
];

function lookUp(table: readonly [RegExp, string][], classes: readonly string[] = []): string[] {
  const found = classes.flatMap(name => {
    const short = lastName(name);
    return table.find(([pattern]) => pattern.test(short))?.[1] ?? [];
  });
  return [...new Set(found)];
}

export const modelsIn = (classes?: readonly string[]): string[] => lookUp(MODELS, classes);

export const transformsIn = (classes?: readonly string[]): string[] =>
  lookUp(TRANSFORMERS, classes);

export const isSearch = (classes: readonly string[] = []): boolean =>
  classes.some(name => name.endsWith('SearchCV'));

/** Functions that score predictions, and what they measure. */
export const METRICS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    accuracy_score: 'accuracy',
    balanced_accuracy_score: 'balanced accuracy',
    precision_score: 'precision',
    average_precision_score: 'average precision',
    recall_score: 'recall',
    f1_score: 'F1 score',
    fbeta_score: 'F-score',
    roc_auc_score: 'ROC AUC',
    log_loss: 'log loss',
    brier_score_loss: 'Brier score',
    cohen_kappa_score: 'kappa',
    matthews_corrcoef: 'Matthews correlation',
    r2_score: 'R²',
    explained_variance_score: 'explained variance',
    mean_absolute_error: 'average error',
    median_absolute_error: 'typical error',
    mean_absolute_percentage_error: 'percentage error',
    mean_squared_error: 'squared error',
    mean_squared_log_error: 'squared log error',
    root_mean_squared_error: 'root mean squared error',
    silhouette_score: 'silhouette score'
  })
);
