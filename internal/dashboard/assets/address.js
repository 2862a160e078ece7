// The address holds all that a page shows, so that it can be bookmarked, shared and gone back to.
/** @import {Job} from './types.js' */

/** @typedef {Record<string, string | string[] | undefined>} Changes An empty value removes a parameter. */

export const currentPage = () => location.pathname.split('/').pop() || 'jobs';
export const currentParams = () => new URLSearchParams(location.search);

/** @param {string} page @param {Changes} changes @param {URLSearchParams} [base] */
export function link(page, changes, base) {
  const params = new URLSearchParams(base);
  for (const [key, values] of Object.entries(changes)) {
    params.delete(key);
    for (const value of [values].flat()) if (value) params.append(key, value);
  }
  return params.size ? `${page}?${params}` : page;
}

/** The current address with some changes. @param {Changes} changes */
export const here = changes => link(currentPage(), changes, currentParams());

/** @param {Job} job */
export const jobLink = ({metadata: {namespace, name, uid}}) => link('job', {namespace, name, uid});

/** @param {string} address @param {{replace?: boolean}} [options] */
export function go(address, {replace} = {}) {
  if (replace) history.replaceState(null, '', address);
  else history.pushState(null, '', address);
  reload();
}

/** Has the page load its data now. */
export const reload = () => void dispatchEvent(new Event('addresschange'));

/** Follows links between pages without loading the document again. */
export function interceptLinks() {
  addEventListener('popstate', reload);
  addEventListener('click', event => {
    const anchor = event.target instanceof Element && event.target.closest('a[href]:not([download])');
    if (!(anchor instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(anchor.href, {replace: anchor.href === location.href});
  });
}
