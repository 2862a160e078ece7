// Use against quota.
/** @import {Resource} from './types.js' */
import {h} from './dom.js';
import {amount, number, parseQuantity, resourceName} from './format.js';

/** @param {string} resource @param {number} used @param {number} quota @param {number} [borrowed] */
export function bar(resource, used, quota, borrowed = 0) {
  const whole = Math.max(used, quota) || 1;
  return h('span.bar', {role: 'img', 'aria-label': `${resourceName(resource)}: ${amount(resource, used)} of ${amount(resource, quota)}`},
    h('i', {'data-tone': 'active', '--share': Math.max(0, used - borrowed) / whole}),
    h('i', {'data-tone': 'waiting', '--share': borrowed / whole}));
}

/** @param {Resource[]} resources */
export function meters(resources) {
  return h('div.meters', {}, resources.map(({name, flavor, ...figures}) => {
    const [used, quota, borrowed] = [figures.used, figures.quota, figures.borrowed].map(quantity => parseQuantity(quantity));
    return h('div.meter', {},
      h('span.clipped', {title: `${name} in flavor ${flavor}`}, resourceName(name), ' ', h('span.muted', {}, flavor)),
      h('span.figure', {}, amount(name, used), h('span.muted', {}, ` / ${amount(name, quota)}`)),
      bar(name, used, quota, borrowed),
      borrowed > 0 && h('span.borrowed', {'data-tone': 'waiting'}, `${amount(name, borrowed)} borrowed`));
  }));
}

/** @param {number} count */
export const countCell = count => h(count ? 'td.number' : 'td.number.faint', {}, number(count));
