import './styles/tokens.css';
import './styles/base.css';
import { render } from 'preact';
import { LocationProvider } from 'preact-iso';
import { BASE_PATH } from './data/api.js';
import { App } from './shell/app.js';

render(
  <LocationProvider scope={`${BASE_PATH}/`}>
    <App />
  </LocationProvider>,
  document.body,
);
