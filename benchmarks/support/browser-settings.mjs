export { default as config } from '../../ui-tests/playwright.config';
