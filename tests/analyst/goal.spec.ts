import { likelyTargets, nearMatches, targetOf } from '../../src/agent/analyst/goal';

const COLUMNS = [
  'CustomerID',
  'Churn',
  'tenure',
  'Delivery_Time_min',
  'Preparation_Time_min',
  'Time_of_Day',
  'median_house_value',
  'median_income',
  'housing_median_age',
  'shares',
  'self_reference_max_shares',
  'store',
  'item',
  'sales',
  'Species',
  'Survived',
  'SalePrice',
  'length_of_stay',
  'price_per_unit',
  'is_fraud',
  'TotalCharges',
  'segment',
  'Größe'
];

describe('the target of a goal', () => {
  test.each([
    ['Which customers will churn?', 'Churn'],
    ['Who is likely to churn next month?', 'Churn'],
    ['Predict customer churn risk from tenure and sales', 'Churn'],
    ['How many customers will churn?', 'Churn'],
    ['Predict the customer ID', 'CustomerID'],
    ['What drives churn?', 'Churn'],
    ['Why do customers churn?', 'Churn'],
    ['churn', 'Churn'],
    ['Build a model to predict churn', 'Churn'],
    ['Build a churn model', 'Churn'],
    ['Forecast sales', 'sales'],
    ['Forecast daily sales for each store and item over the next 3 months', 'sales'],
    ['Predict the sales of an item', 'sales'],
    ['predict delivery time', 'Delivery_Time_min'],
    ['Predict food delivery time', 'Delivery_Time_min'],
    ['Predict Delivery_Time_min.', 'Delivery_Time_min'],
    ['predict the median house value', 'median_house_value'],
    ['estimate house values using median income', 'median_house_value'],
    ['How many shares will an article get?', 'shares'],
    ['Predict the number of shares', 'shares'],
    ['Which species is this penguin?', 'Species'],
    ['Classify penguins by species', 'Species'],
    ['Classify the penguins into species', 'Species'],
    ['predict survival', 'Survived'],
    ['predict the sale price', 'SalePrice'],
    ['Estimate the length of stay', 'length_of_stay'],
    ['predict price per unit', 'price_per_unit'],
    ['Detect fraud', 'is_fraud'],
    ['Predict total charges per customer', 'TotalCharges'],
    ['Predict the segment', 'segment'],
    ['Sage die Größe voraus', 'Größe']
  ])('%s', (goal, target) => expect(targetOf(goal, COLUMNS)).toBe(target));

  test.each([
    'Analyse this file',
    'predict time',
    'Predict revenue per store',
    'Predict profit from sales',
    'predict store revenue',
    'predict the revenue of a store',
    'Predict how much customers will spend',
    'predict waiting time',
    'predict the resale value'
  ])('is left to the user: %s', goal => expect(targetOf(goal, COLUMNS)).toBeUndefined());

  test.each([
    'Cluster the customers by tenure',
    'Segment our customers',
    'Recommend an item to each user',
    'Predict total sales per store',
    'Predict how much each customer will spend in the next 90 days',
    'How much each store will earn next month',
    'Predict churn and sales'
  ])('needs a model: %s', goal => expect(() => targetOf(goal, COLUMNS)).toThrow(/needs a model/));
});

test('the likeliest targets share a word with the goal, or stand last', () => {
  expect(likelyTargets('house price', ['SalePrice', 'area', 'year'])).toEqual([
    'SalePrice',
    'year',
    'area'
  ]);
});

test('a misspelt name finds its column', () => {
  expect(nearMatches('chrun', COLUMNS)).toEqual(['Churn']);
  expect(nearMatches('sale price', COLUMNS)[0]).toBe('SalePrice');
  expect(nearMatches('zebra', COLUMNS)).toEqual([]);
});
