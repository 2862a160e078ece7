// The dialog that stands before an action. It is outside what updates redraw.
/** @import {Child} from '../dom.js' */
import {reload} from '../address.js';
import {Failure} from '../api.js';
import {h} from '../dom.js';
import {sentence} from '../format.js';

let fading = 0;

/** @param {string} text */
function announce(text) {
  const toast = /** @type {HTMLElement} */ (document.getElementById('toast'));
  toast.textContent = text;
  clearTimeout(fading);
  fading = setTimeout(() => toast.replaceChildren(), 6000);
}

/** @param {{question: string, effect: string, fields?: Child, yes: string, done: string, destructive?: boolean, act: () => Promise<unknown>}} action */
export function confirm({question, effect, fields, yes, done, destructive, act}) {
  const refusal = h('p.notice.prose', {'data-tone': 'bad', role: 'alert'});
  const submit = h('button.primary', {id: 'confirm', 'data-tone': destructive ? 'bad' : 'active'}, yes);

  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (submit.ariaDisabled === 'true') return;
    submit.ariaDisabled = 'true';
    refusal.textContent = '';
    try {
      await act();
      dialog.close();
      announce(done);
      reload();
    } catch (error) {
      const message = sentence(Failure.from(error).message);
      if (dialog.open) refusal.textContent = message;
      else announce(message);
    }
    submit.ariaDisabled = 'false';
  }

  // The way back comes first, so that it has the focus and a stray Enter does no harm.
  const dialog = /** @type {HTMLDialogElement} */ (h('dialog', {'aria-labelledby': 'question', onclose: () => dialog.remove()},
    h('form', {onsubmit},
      h('h2.prose', {id: 'question'}, question), h('p.muted', {}, effect), fields, refusal,
      h('div.actions', {}, h('button', {type: 'button', onclick: () => dialog.close()}, 'Go back'), submit))));
  document.body.append(dialog);
  dialog.showModal();
}
