// Drives one tab of a headless Chromium over its DevTools pipe, with real keys, clicks and taps.
'use strict';

const { spawn } = require('node:child_process');
const { clearTimeout } = require('node:timers');
const { setTimeout: sleep } = require('node:timers/promises');

const PATIENCE_MS = 1000 * Number(process.env.BROWSER_SECONDS ?? 60);
const KEY_CODES = { Tab: 9, Enter: 13, Escape: 27, End: 35, Home: 36, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40 };
// The sandbox cannot start as root or in most containers. No name resolves, so nothing leaves the machine.
const FLAGS = [
    '--headless', '--no-sandbox', '--disable-gpu', '--disable-dev-shm-usage', '--no-first-run', '--no-proxy-server',
    '--disable-background-networking', '--disable-component-update', '--disable-smooth-scrolling', '--disable-extensions',
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1', '--user-data-dir=profile', '--remote-debugging-pipe',
];

class Tab {
    #browser = spawn('chromium', FLAGS, { stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'] });
    #exited = new Promise(resolve => this.#browser.on('close', resolve));
    #waiting = new Map();
    #lastId = 0;
    #session;
    /** What the pages' scripts have thrown. */
    errors = [];

    static async start() {
        const tab = new Tab();
        let rest = '';
        tab.#browser.stdio[4].setEncoding('utf8').on('data', text => {
            const messages = (rest + text).split('\0');
            rest = messages.pop();
            messages.forEach(message => tab.#hear(JSON.parse(message)));
        });
        const { targetId } = await tab.send('Target.createTarget', { url: 'about:blank' });
        tab.#session = (await tab.send('Target.attachToTarget', { targetId, flatten: true })).sessionId;
        await tab.send('Runtime.enable');
        await tab.send('Emulation.setFocusEmulationEnabled', { enabled: true });
        await tab.resize(1200, 700);
        return tab;
    }

    #hear({ id, method, params, result, error }) {
        if (method === 'Runtime.exceptionThrown') this.errors.push(params.exceptionDetails.exception?.description);
        this.#waiting.get(id)?.(result, error);
    }

    send(method, params = {}) {
        const id = ++this.#lastId;
        this.#browser.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId: this.#session })}\0`);
        return new Promise((resolve, reject) => {
            const timer = setTimeout(() => reject(new Error(`no answer to ${method}`)), PATIENCE_MS).unref();
            this.#waiting.set(id, (result, error) => {
                clearTimeout(timer);
                if (error) reject(new Error(`${method}: ${error.message}`));
                else resolve(result);
            });
        });
    }

    async close() {
        this.#session = undefined;
        this.send('Browser.close').catch(() => this.#browser.kill('SIGKILL'));
        await this.#exited;
    }

    resize(width, height) {
        return this.send('Emulation.setDeviceMetricsOverride', { width, height, deviceScaleFactor: 1, mobile: false });
    }

    /** Calls the function in the page, once that is loaded. */
    async run(act, ...values) {
        const expression = `new Promise(loaded => document.readyState === 'complete' ? loaded() : addEventListener('load', loaded))
            .then(() => (${act})(...${JSON.stringify(values)}))`;
        const { result, exceptionDetails } = await this.send('Runtime.evaluate', { expression, awaitPromise: true, returnByValue: true });
        if (exceptionDetails) throw new Error(exceptionDetails.exception?.description);
        return result.value;
    }

    /** Waits until the function gives a true value in the page, which may be replaced meanwhile. */
    async until(holds, ...values) {
        let last;
        for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await sleep(20)) {
            last = await this.run(holds, ...values).catch(error => error);
            if (last && !(last instanceof Error)) return;
        }
        throw new Error(`never true: ${holds} of ${JSON.stringify(values)}; it gave ${last}`);
    }

    /** Waits until something that can be seen has the text. */
    shows(selector, text) {
        return this.until(
            (where, what) => [...document.querySelectorAll(where)].some(each => each.checkVisibility() && each.innerText.includes(what)),
            selector, text,
        );
    }

    async open(url) {
        await this.send('Page.navigate', { url: 'about:blank' });
        await this.until(() => location.href === 'about:blank');
        await this.send('Page.navigate', { url });
        await this.until(() => document.querySelector('h1'));
    }

    #middleOf(selector) {
        return this.run(where => {
            const element = document.querySelector(where);
            element.scrollIntoView({ block: 'center' });
            const { left, top, width, height } = element.getClientRects()[0];
            return { x: left + width / 2, y: top + height / 2 };
        }, selector);
    }

    async click(selector, pixelsAbove = 0) {
        const { x, y } = await this.#middleOf(selector);
        for (const type of ['mousePressed', 'mouseReleased'])
            await this.send('Input.dispatchMouseEvent', { type, x, y: y - pixelsAbove, button: 'left', clickCount: 1 });
    }

    async tap(selector) {
        const point = await this.#middleOf(selector);
        await this.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: [point] });
        await this.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
    }

    async press(...keys) {
        for (const key of keys)
            for (const type of ['keyDown', 'keyUp'])
                await this.send('Input.dispatchKeyEvent', { type, key, windowsVirtualKeyCode: KEY_CODES[key], text: key === 'Enter' ? '\r' : '' });
    }

    /** Presses Tab until the focus is on such an element. */
    async tabTo(selector) {
        for (let presses = 0; presses < 40; presses++) {
            await this.press('Tab');
            if (await this.run(where => document.activeElement.matches(where), selector)) return;
        }
        throw new Error(`Tab does not reach ${selector}`);
    }
}

module.exports = { Tab };
