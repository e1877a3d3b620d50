// Every word of the page. To translate it, change this file alone, starting with `locale`.
// Sentences are whole, and Intl writes the numbers, sizes, dates and lists.

/** @typedef {import("./lib/types.js").When} When */
/** @typedef {Record<string, string>} Labels */

export const locale = "en";

// The browser's own variety of the language decides between 17:00 and 5 PM.
const locales = [...navigator.languages.filter((tag) => tag.split("-")[0] === locale), locale].map((tag) => tag.split("@")[0]);

export const DAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

/** @type {(value: number) => string} */
export const formatNumber = (value) => value.toLocaleString(locales);

/** @type {(value: number, unit: string, unitDisplay: "long" | "short") => string} */
const formatUnit = (value, unit, unitDisplay) => value.toLocaleString(locales, { style: "unit", unit, unitDisplay, maximumFractionDigits: 1 });

/** @param {number} bytes */
export function formatBytes(bytes) {
  const units = ["kilobyte", "megabyte", "gigabyte", "terabyte"];
  const step = Math.max(units.filter((_, index) => bytes >= 1000 ** (index + 1)).length, 1);
  return formatUnit(bytes / 1000 ** step, units[step - 1], "short");
}

/** @type {(seconds: number) => [number, "second" | "minute" | "hour" | "day"]} */
const inUnits = (seconds) =>
  (seconds < 60 ? [seconds, "second"] : seconds < 3600 ? [seconds / 60, "minute"] : seconds < 86400 ? [seconds / 3600, "hour"] : [seconds / 86400, "day"]);

/** @type {(seconds: number, length?: "long" | "short") => string} */
export const formatSeconds = (seconds, length = "long") => formatUnit(...inUnits(seconds), length);

/** @type {(date: string) => string} */
export const formatDay = (date) => new Date(`${date}T12:00`).toLocaleDateString(locales, { day: "numeric", month: "short" });

/** @type {(day: string, weekday: "long" | "short") => string} */
export const dayName = (day, weekday) => new Date(2024, 0, 1 + DAYS.indexOf(day)).toLocaleDateString(locales, { weekday });

/** @type {(time: string) => string} */
const formatTime = (time) => new Date(`2024-01-01T${time}`).toLocaleTimeString(locales, { timeStyle: "short" });

/** @type {(share: number) => string} */
const formatShare = (share) => share.toLocaleString(locales, { style: "percent" });

/** @param {number} time in Unix seconds, which the box keeps to within an hour */
function formatAgo(time) {
  const seconds = Date.now() / 1000 - time;
  const [amount, unit] = inUnits(seconds);
  return seconds < 3600 ? "in the last hour" : new Intl.RelativeTimeFormat(locales, { numeric: "auto" }).format(-Math.floor(amount), unit);
}

/**
 * @param {number} count which takes the place of the #
 * @param {{other: string} & Partial<Record<Intl.LDMLPluralRule, string>>} forms
 */
const plural = (count, forms) => (forms[new Intl.PluralRules(locales).select(count)] ?? forms.other).replace("#", formatNumber(count));

/**
 * By the API's codes. Where only the box knows the particulars, its own sentence follows.
 * @type {Record<string, ((detail: string) => string) | undefined>}
 */
const errors = {
  accounts_damaged: () => "The list of people on the box is damaged. Whoever looks after the box can run “sudo swelter-web reset”.",
  already_paired: () => "Someone has already set this screen up. Load the page again, and sign in.",
  bad_backup: (detail) => `That file is not a backup that can be restored. ${detail}`,
  bad_csrf: () => "This page is out of date. Try once more.",
  bad_host: () => "The box does not answer to this name. Use the address that the screen showed.",
  bad_name: () => "A name needs 1 to 64 characters, and no slash.",
  bad_origin: () => "The box refused that, because it seemed to come from another site.",
  bad_password: () => "A password needs 8 to 256 characters.",
  bad_request: (detail) => `That could not be used. ${detail}`,
  bad_settings: (detail) => `The screen cannot use these settings. ${detail}`,
  bad_table: (detail) => `The screen could not show the menu like that. ${detail}`,
  broken_playlist: (detail) => `This playlist’s file has a mistake. ${detail}`,
  broken_show: (detail) => `The screen’s setup file has a mistake, which whoever looks after the box must mend. ${detail}`,
  busy: () => "The box is busy. Try again in a moment.",
  cancelled: () => "That was cancelled.",
  cannot_draw: (detail) => `That could not be drawn. ${detail}`,
  cannot_play: (detail) => plainProblem(detail, detail),
  conflict: () => "Someone else changed this a moment ago, so your change was not saved. Try again to use yours.",
  disk_full: () => "The box is full. Delete some slides to make room.",
  in_use: () => "The screen’s setup uses this file too, so it has to stay. You can switch the slide off instead.",
  internal: () => "Something went wrong on the box. Try again.",
  last_owner: () => "The screen needs an owner. Make someone else an owner first.",
  name_taken: () => "Someone already has that name.",
  needs_office: (detail) => `This box cannot open Word or PowerPoint files. ${detail}`,
  newer_format: () => "That was made by a newer Swelter. Update the box first.",
  not_a_menu: () => "This table has no column called Name, so nothing in it can be sold out.",
  not_for_tokens: () => "Sign in to do that.",
  not_found: () => "That is not there any more. Someone may have removed it.",
  not_included: () => "The screen’s setup does not read this page’s settings yet. Settings, under Screen, says what to add.",
  not_json: () => "The box did not understand that. Load the page again.",
  not_logged_in: () => "Sign in first.",
  not_paired: () => "This screen has no owner yet. Load the page again to set it up.",
  not_saved: (detail) => `The box could not save that. ${detail}`,
  other_show: (detail) => `That backup is from a screen that is set up differently. ${detail}`,
  outranked: () => "The screen’s setup file has a layout of its own, so it cannot be changed here.",
  owner_only: () => "Only an owner can do that.",
  pairing_closed: () => "The PIN has run out. Switch the box off and on again for a new one.",
  read_only: () => "This page is not allowed to change that. Ask whoever looks after the box.",
  refused: (detail) => `The screen could not do that. ${detail}`,
  screen_not_running: () => "The screen is not running. It usually comes back by itself within a minute.",
  storage_failed: () => "The box cannot read its storage. Check any card or drive that is plugged into it.",
  too_large: (detail) => `That is too large. ${detail}`,
  too_many: () => "There is no room for another. Remove one first.",
  too_many_tries: () => "That was too many tries. Wait a little, then try again.",
  unreachable: () => "The box did not answer. Check your Wi-Fi, then try again.",
  unreadable_table: (detail) => `The menu’s file must be mended first. ${detail}`,
  wrong_encoding: (detail) => `The menu’s file cannot hold one of those characters. ${detail}`,
  wrong_login: () => "That name or password is not right.",
  wrong_method: () => "The box did not understand that. Load the page again.",
  wrong_password: () => "Your current password is not right.",
  wrong_pin: () => "That is not the PIN on the screen. Have another look.",
};

/**
 * The patterns match the screen's own English, and so stay as they are in a translation.
 * @type {[RegExp, string][]}
 */
const PROBLEMS = [
  [/not a JPEG/i, "This kind of file cannot play. Use a photo, a video or a PDF."],
  [/damaged|incomplete|not a whole/i, "The file is damaged or incomplete. Save it again, and add the new one."],
  [/file is empty/i, "The file is empty."],
  [/no such file/i, "The file is missing."],
  [/permission denied/i, "The screen is not allowed to read the file."],
  [/megapixels|too large/i, "The file is too large for the screen. Add a smaller one."],
  [/within the limit/i, "The file takes too long to open. Add a smaller one."],
];

/** @type {(error: string, otherwise?: string) => string} */
const plainProblem = (error, otherwise = "The screen carries on without it.") => PROBLEMS.find(([pattern]) => pattern.test(error))?.[1] ?? otherwise;

export const words = {
  product: "Swelter",
  /** @type {(view: string) => string} */
  pageTitle: (view) => `${view} · Swelter`,
  navigation: "Main",
  back: "Back",
  close: "Close",
  delete: "Delete",
  details: "Details",
  done: "Done",
  retry: "Try again",
  save: "Save",
  saved: "Saved.",
  undo: "Undo",
  cannotOpen: "This cannot be opened just now",
  unreachable: "Cannot reach the box. Check your Wi-Fi, and that the box is on.",
  unknownError: "Something went wrong. Try again.",
  errors,
  plainProblem,
  moves: { first: "To the top", up: "Move up", down: "Move down", last: "To the end" },
  roles: {
    staff: { label: "Staff", about: "Can change slides, prices and alerts.", you: "You can change slides, prices and alerts." },
    owner: { label: "Owner", about: "Can also change settings and people.", you: "You are an owner, and can change everything." },
  },
  /** @type {(why: string | null, path: string | null) => string} */
  whyReadOnly: (why, path) => ({
    no_folder: "They are listed in the screen’s setup file. To manage them here, ask whoever looks after the box to play a folder instead.",
    url: "It comes from another website. Change it there, and the screen follows.",
    link: "Its file is a link to another place. Change it there, and the screen follows.",
  }[why ?? ""] ?? `Ask whoever looks after the box to let this page write to ${path ?? "its folder"}. The manual, swelter-web(1), says how.`),

  access: {
    pairTitle: "Make this screen yours",
    pairAbout: "Choose a name and a password. You can add your staff later.",
    pin: "PIN",
    pinHint: "The six digits on the screen.",
    name: "Your name",
    newPassword: "Choose a password",
    password: "Password",
    passwordHint: "At least 8 characters.",
    show: "Show",
    hide: "Hide",
    pair: "Get started",
    signInTitle: "Welcome back",
    signInAbout: "Sign in to look after your screen.",
    signIn: "Sign in",
    forgotten: "Forgotten your password?",
    forgottenAdvice: "An owner can give you a new one, under Settings. If you are the only owner, run “sudo swelter-web reset” on the box: the screen shows a new PIN, and your slides stay.",
    expiredTitle: "Sign in again",
    expiredAbout: "You were signed out. Everything that you typed is still here.",
  },

  now: {
    tab: "Now",
    title: "On screen now",
    /** @type {(name: string) => string} */
    box: (name) => `From the box called ${name}`,
    picture: "What the screen is showing",
    states: { playing: "Live", paused: "Paused", off: "Off", alert: "Alert", stopped: "Not running" },
    stopped: "The screen is not running",
    stoppedAdvice: "It usually comes back by itself within a minute. If it does not, switch the box off and on again.",
    off: "The screen is off",
    offAdvice: "If nobody switched it off, it may be outside its screen hours.",
    noDisplay: "No display is connected. Check its cable.",
    remote: "Controls",
    previous: "Previous",
    pause: "Pause",
    resume: "Play",
    next: "Next",
    turnOff: "Screen off",
    turnOn: "Screen on",
    power: "Screen on or off",
    powers: {
      auto: { label: "As usual", about: "On, within the screen hours if you set any.", done: "The screen is back to its usual hours." },
      on: { label: "Keep it on", about: "Day and night, until you change this.", done: "The screen stays on." },
      off: { label: "Keep it off", about: "Until you change this, or the box restarts.", done: "The screen is off." },
    },
    allWell: "No problems to report.",
    noDepth: "Photos are playing without depth",
    noDepthAdvice: "The box needs its depth model. The details tell whoever looks after it what to install.",
    problems: "Needs a look",
    /** @type {(file: string) => string} */
    problem: (file) => (file ? `There is a problem with ${file}` : "There is a problem"),
    /** @type {(count: number) => string} */
    moreProblems: (count) => plural(count, { one: "# more problem", other: "# more problems" }),
    /** @type {(ready: number, total: number) => string} */
    depthProgress: (ready, total) => `Working out the depth of your photos: ${formatNumber(ready)} of ${formatNumber(total)} done. They play flat until then.`,
  },

  alert: {
    about: "It takes over the whole screen.",
    raise: "Show an alert",
    text: "Message",
    ideas: ["Back in 10 minutes", "Card payments only", "Closing soon"],
    length: "For how long?",
    untilCleared: "Until I clear it",
    send: "Show it now",
    raised: "The alert is on the screen.",
    showing: "An alert is showing",
    /** @type {(seconds: number) => string} */
    showingFor: (seconds) => `An alert is showing, with ${formatSeconds(seconds)} to go`,
    clear: "Clear the alert",
    cleared: "The alert is cleared.",
  },

  variables: {
    title: "Words that change",
    none: "Such as a soup of the day. Write ${soup} in a caption or a text slide, then set it here.",
    ticker: "Scrolling line",
    blank: "Nothing yet",
    add: "Add words",
    name: "Name",
    nameHint: "One word, such as soup. It appears wherever a slide says ${soup}.",
    value: "What it says",
    length: "For how long?",
    lengths: { always: "Until I change it", hour: "One hour", today: "Today" },
    reset: "Go back to the usual words",
    wasReset: "The usual words are back.",
    /** @type {(name: string, seconds: number) => string} */
    ending: (name, seconds) => `${name} · ends in ${formatSeconds(seconds)}`,
  },

  slides: {
    title: "Slides",
    playlists: "Playlists",
    /** @type {(playlist: {name: string, zone: string | null}) => string} */
    playlistName: ({ name, zone }) => (zone && zone !== name && zone !== "main" ? `${name} (${zone})` : name),
    /** @type {(count: number, off: number) => string} */
    count: (count, off) => plural(count, off
      ? { one: "# slide, switched off", other: `# slides, ${formatNumber(off)} switched off` }
      : { one: "# slide", other: "# slides" }),
    addFiles: "Add photos or files",
    addText: "Add text",
    empty: "Your first slide goes here",
    emptyAdvice: "Add photos, videos or PDFs, as many at once as you like, or drop them on this page. They start playing straight away.",
    noPlaylist: "There is nowhere to put slides yet",
    noPlaylistAdvice: "The screen plays no folder that this page can add to. Ask whoever looks after the box to add one.",
    readOnly: "These slides cannot be changed here",
    broken: "This playlist’s file has a mistake",
    brokenAdvice: "Whoever edited playlist.yaml can mend it.",
    orderHint: "Drag a slide by its handle to move it, or tap the handle.",
    cannotPlay: "This cannot play",
    off: "Switched off",
    wholeClip: "Whole video",
    alive: "Alive",
    /** @type {(name: string) => string} */
    plays: (name) => `Play ${name}`,
    /** @type {(name: string) => string} */
    move: (name) => `Move ${name}`,
    /** @type {(name: string, place: number, count: number) => string} */
    moved: (name, place, count) => `${name} is now number ${formatNumber(place)} of ${formatNumber(count)}.`,
  },

  slide: {
    newText: "A slide of text",
    text: "Text",
    background: "Colour",
    /** @type {Labels} */
    colours: { espresso: "Brown", ember: "Orange", forest: "Green", sea: "Blue", plum: "Purple", black: "Black" },
    add: "Add the slide",
    added: "The slide was added at the end.",
    caption: "Caption",
    captionHint: "A line along the bottom of the picture.",
    heading: "Heading",
    theme: "Look",
    themes: { paper: "Paper", chalk: "Chalkboard", night: "Night", clean: "Clean", diner: "Diner" },
    duration: "Seconds on screen",
    /** @type {(seconds: number) => string} */
    durationHint: (seconds) => `Leave it empty for the usual ${formatSeconds(seconds)}.`,
    clipDurationHint: "Leave it empty to play the whole video.",
    schedule: "Only at certain times",
    scheduleHint: "Such as breakfast, or weekends.",
    custom: "Some of this slide’s settings were written by hand. They are kept, but not shown here.",
    showNow: "Show now",
    showing: "It is on the screen now.",
    /** @type {(name: string) => string} */
    deleted: (name) => `Deleted ${name}.`,
    restored: "The slide is back.",
    /** @type {(name: string) => {title: string, text: string, label: string}} */
    menuRemoval: (name) => ({
      title: `Delete ${name}?`,
      text: "This deletes the whole menu, with all its items and prices. To take it off the screen and keep it, use its switch instead.",
      label: "Delete the menu",
    }),
    /** @type {(count: number) => string} */
    place: (count) => `Or choose a place, from 1 to ${formatNumber(count)}`,
    move: "Move",
  },

  schedule: {
    days: "Days",
    start: "From",
    end: "Until",
    from: "First day",
    until: "Last day",
    hint: "Leave the times empty for all day, and the dates for all year.",
    screenHint: "The hours may run past midnight.",
    needsDay: "Choose at least one day.",
    /** @type {(when: When | null) => string} */
    summary: (when) => [
      when?.days?.map((day) => dayName(day, "short")).join(", "),
      when?.start && when.end && `${formatTime(when.start)}–${formatTime(when.end)}`,
      when?.from && `from ${formatDay(when.from)}`,
      when?.until && `until ${formatDay(when.until)}`,
    ].filter(Boolean).join(" · ") || "At certain times",
  },

  uploads: {
    drop: "Drop to add",
    progress: "Progress of the upload",
    cancelAll: "Cancel all",
    /** @type {(number: number, count: number) => string} */
    sending: (number, count) => `Adding ${formatNumber(number)} of ${formatNumber(count)}`,
    /** @type {(added: number, failed: number) => string} */
    finished: (added, failed) => (failed
      ? plural(failed, { one: "# file could not be added", other: "# files could not be added" })
      : plural(added, { one: "# file added", other: "# files added" })),
    /** @type {(size: string) => string} */
    waiting: (size) => `Waiting · ${size}`,
    /** @type {(size: number, limit: number) => string} */
    tooLarge: (size, limit) => `It is ${formatBytes(size)}, and a file can be ${formatBytes(limit)} at most.`,
    /** @type {(name: string) => string} */
    cancel: (name) => `Cancel ${name}`,
    /** @type {(name: string) => string} */
    retry: (name) => `Try ${name} again`,
    /** @type {(name: string) => string} */
    dismiss: (name) => `Dismiss ${name}`,
  },

  alive: {
    title: "Bring to life",
    effect: "Effect",
    effects: { none: "None", steam: "Steam", heat: "Heat", water: "Water" },
    /** @type {Labels} */
    advice: {
      steam: "Draw on the photo where steam should rise.",
      heat: "Draw on the photo where the air should shimmer.",
      water: "Draw on the photo where water should ripple.",
    },
    depth: "Depth",
    depthHint: "The view drifts, and near things move past far ones.",
    behind: "Title behind the subject",
    behindHint: "A word or two works best.",
    areas: "Marked areas",
    /** @type {(number: number) => string} */
    area: (number) => `Area ${formatNumber(number)}`,
    keys: "The arrow keys move it, and with Shift they size it. Delete removes it.",
    /** @type {(area: import("./lib/types.js").Area) => string} */
    areaPlace: ({ x, y, width, height }) => `${formatShare(x)} across, ${formatShare(y)} down, ${formatShare(width)} wide and ${formatShare(height)} high.`,
    addArea: "Add an area",
    removeArea: "Remove area",
    areaRemoved: "The area is removed.",
    preview: "Preview",
    adjust: "Adjust",
    rendering: "Making a preview…",
    previewReady: "The preview is playing.",
    previewPicture: "A moving preview of the slide",
    /** @type {Labels} */
    notes: { no_depth_model: "This box cannot work out depth yet, so the photo stays flat and a title stays in front. Whoever looks after it can run “sudo swelter model install”." },
    custom: "This slide has effects that were written by hand. Saving here replaces them.",
    unsaved: "These changes are not on the screen yet.",
    save: "Put it on screen",
    saved: "Saved. It plays like this from now on.",
  },

  menu: {
    title: "Menu",
    menus: "Menus",
    modes: "What to do",
    soldOut: "Sold out",
    edit: "Items and prices",
    empty: "Put your menu on the screen",
    emptyAdvice: "Type in your items and prices, and they become a menu board. Or upload a spreadsheet that you saved as CSV.",
    readOnly: "This menu cannot be changed here",
    broken: "The screen cannot show this version of the menu",
    brokenAdvice: "It keeps the last good one meanwhile.",
    unsaved: "You have changes under Items and prices that are not saved yet.",
    search: "Find an item",
    nothingFound: "Nothing has that name.",
    soldOutAdvice: "Tap what has run out. It comes back by itself overnight.",
    states: { available: "Available", today: "Sold out", always: "Sold out" },
    lasting: "Until you change it under Items and prices",
    /** @type {(name: string) => string} */
    nowSoldOut: (name) => `${name} is sold out for today.`,
    /** @type {(name: string) => string} */
    nowBack: (name) => `${name} is available again.`,
  },

  grid: {
    addRow: "Add a row",
    addSection: "Add a section",
    newSection: "New section",
    /** @type {(name: string) => string} */
    section: (name) => `Section ${name}`,
    addBelow: "Add below",
    showMore: "Show more rows",
    columns: "Columns",
    columnsAdvice: "The board knows the columns by their names. For sizes, use names such as Price small and Price large.",
    // The screen reads these names, and the templates' first rows, so they stay in English.
    columnIdeas: [
      { name: "Section", role: "section" }, { name: "Description", role: "description" }, { name: "Price large", role: "price" },
      { name: "Tags", role: "tags" }, { name: "Hidden", role: "hidden" },
    ],
    otherColumn: "Another column",
    /** @type {(name: string) => string} */
    removeColumn: (name) => `Remove the column ${name}`,
    /** @type {(number: number) => string} */
    unnamed: (number) => `Column ${formatNumber(number)}`,
    /** @type {(number: number) => string} */
    row: (number) => `Row ${formatNumber(number)}`,
    /** @type {(column: string, row: string) => string} */
    cell: (column, row) => `${column} of ${row}`,
    /** @type {(row: string) => string} */
    more: (row) => `More about ${row}`,
    save: "Save the menu",
    saved: "Saved. The screen has the new menu.",
    discard: "Discard",
    discarded: "Your changes are discarded.",
    conflict: "Someone else changed this menu",
    conflictAdvice: "Which should the screen have? All your other changes, and all of theirs, are kept either way.",
    /** @param {import("./lib/menu-merge.js").Clash} clash */
    clash: (clash) => {
      if (clash.kind === "cell") return `${clash.column} of ${clash.name}: yours is “${clash.mine}”, and theirs is “${clash.theirs}”.`;
      if (clash.kind === "order") return "You both changed the order.";
      return clash.by === "mine" ? `You deleted ${clash.name}, and they changed it.` : `You changed ${clash.name}, and they deleted it.`;
    },
    /** @type {(count: number) => string} */
    moreClashes: (count) => `And ${formatNumber(count)} more.`,
    keepMine: "Use mine",
    takeTheirs: "Use theirs",
    merged: "Saved, together with someone else’s changes.",
    /** @type {(price: string) => string} */
    oddPrice: (price) => `Is the price “${price}” mistyped?`,
  },

  newMenu: {
    title: "A new menu",
    another: "Add another menu",
    fromTemplate: "Start a menu",
    upload: "Upload a CSV file",
    template: "Start from",
    name: "Name",
    usualName: "Menu",
    where: "Play it among",
    create: "Make the menu",
    added: "The menu is now one of your slides.",
    templates: [
      {
        label: "Café", about: "Drinks in two sizes, and cakes.",
        rows: [
          ["Section", "Name", "Description", "Price", "Price large"],
          ["Coffee", "Espresso", "", "2.80", "3.20"], ["", "Flat white", "", "3.60", "4.10"], ["", "Cappuccino", "", "3.60", "4.10"],
          ["Cakes", "Carrot cake", "", "4.20", ""], ["", "Brownie", "", "3.50", ""],
        ],
      },
      {
        label: "Kitchen", about: "Courses, with room for descriptions and dietary tags.",
        rows: [
          ["Section", "Name", "Description", "Price", "Tags"],
          ["Starters", "Tomato soup", "", "6.50", ""], ["Mains", "Fish pie", "", "14.00", ""],
          ["", "Mushroom risotto", "", "12.50", ""], ["Puddings", "Apple crumble", "", "6.00", ""],
        ],
      },
      { label: "Price list", about: "Just names and prices.", rows: [["Name", "Price"], ["Tea", "2.50"], ["Coffee", "3.00"]] },
    ],
  },

  settings: { title: "Settings" },

  screen: {
    title: "Screen",
    about: "Layout, rotation and hours",
    names: { layout: "Layout", rotate: "Rotation", hours: "Screen hours", transition: "From one slide to the next" },
    layouts: { full: "Full screen", side: "Side panel", ticker: "Scrolling line", side_ticker: "Panel and line" },
    layoutHint: "A side panel has slides of its own. A scrolling line’s words are under Now.",
    rotations: { 0: "Upright", 90: "Right", 180: "Upside down", 270: "Left" },
    transitions: { "": "As set up", melt: "Melt", doom: "Arcade", drip: "Drip", fade: "Fade", cut: "Cut" },
    hoursHint: "Turn the screen off while you are closed.",
    saved: "Saved. The screen has the new settings.",
    left: "Your changes under Screen are not saved yet.",
    goBack: "Go back",
    unsaved: "These changes are not saved yet.",
    /** @type {(config: string) => string} */
    outranked: (config) => `The setup file, ${config}, decides this, so a change here has no effect until it is taken out there.`,
    readOnly: "These settings cannot be changed here",
    notIncluded: "One line is needed first",
    /** @type {(config: string) => string} */
    notIncludedAdvice: (config) => `This page never rewrites the screen’s setup file. Ask whoever looks after the box to add this to ${config}:`,
  },

  plays: {
    title: "Plays",
    about: "What was shown, and how often",
    period: "Period",
    /** @type {(count: number) => string} */
    days: (count) => plural(count, { one: "Last day", other: "Last # days" }),
    /** @type {(count: number) => string} */
    total: (count) => plural(count, { one: "# play", other: "# plays" }),
    /** @type {(date: string, count: number) => string} */
    onDay: (date, count) => plural(count, { one: `${formatDay(date)}: # play`, other: `${formatDay(date)}: # plays` }),
    most: "Most played",
    none: "No plays yet",
    noneAdvice: "Each slide is counted when the screen shows it. Come back once it has played for a while.",
  },

  storage: {
    title: "Storage",
    about: "How much room is left",
    /** @type {(bytes: number) => string} */
    free: (bytes) => `${formatBytes(bytes)} free`,
    /** @type {(used: number, total: number) => string} */
    used: (used, total) => `${formatBytes(used)} of ${formatBytes(total)} is in use.`,
    nearlyFull: "The box is nearly full. Deleting videos makes the most room.",
    /** @type {(bytes: number) => string} */
    limit: (bytes) => `One file can be up to ${formatBytes(bytes)}.`,
    office: "Word and PowerPoint files become slides.",
    noOffice: "Save Word and PowerPoint files as PDFs before you add them.",
  },

  backup: {
    title: "Backup",
    about: "Keep a copy, or put one back",
    keep: "Keep a copy",
    keepAbout: "One file with your slides, menus and settings. It holds no passwords.",
    download: "Download a backup",
    restore: "Put a copy back",
    restoreAbout: "On this box, or on one that replaces it.",
    choose: "Choose a backup",
    question: "Restore this backup?",
    /** @type {(name: string) => string} */
    warning: (name) => `The slides, menus and settings in ${name} take the place of those that you have now. Slides added since the backup leave the screen, and are kept on the box for a week, unless it needs the room.`,
    confirm: "Restore",
    /** @type {(count: number) => string} */
    restored: (count) => plural(count, { one: "# file is restored.", other: "# files are restored." }),
  },

  people: {
    title: "People",
    about: "Who can sign in",
    advice: "Give everyone a name and password of their own, so that you can remove one when they leave.",
    add: "Add a person",
    confirmAdd: "Add",
    name: "Their name",
    password: "Their password",
    newPassword: "A new password, if they need one",
    role: "Allowed to act as",
    remove: "Remove this person",
    /** @type {(name: string) => string} */
    you: (name) => `${name} (you)`,
    /** @type {(name: string) => string} */
    added: (name) => `${name} can now sign in.`,
    /** @type {(name: string) => {title: string, text: string, label: string}} */
    removal: (name) => ({ title: `Remove ${name}?`, text: "They are signed out everywhere, and cannot sign in again.", label: "Remove" }),
  },

  tokens: {
    title: "Connected apps",
    about: "Tokens for a till or a script",
    advice: "A token is a password for a program, such as a till that marks things sold out. Most screens need none.",
    add: "Make a token",
    make: "Make it",
    name: "What is it for?",
    made: "Your new token",
    token: "Token",
    once: "Copy it now, because it is shown only this once.",
    use: "The program sends it as “Authorization: Bearer”. What it can do is described at /api/openapi.json.",
    copy: "Copy",
    copied: "Copied.",
    /** @type {(role: string, made: number, used: number) => string} */
    facts: (role, made, used) => (used > made ? `${role} · used ${formatAgo(used)}` : `${role} · made ${formatAgo(made)}`),
    /** @type {(name: string) => string} */
    revoke: (name) => `Remove ${name}`,
    /** @type {(name: string) => {title: string, text: string, label: string}} */
    removal: (name) => ({ title: `Remove ${name}?`, text: "The program that uses this token stops working at once.", label: "Remove" }),
  },

  account: {
    tab: "Account",
    title: "Your account",
    /** @type {(name: string) => string} */
    signedInAs: (name) => `Signed in as ${name}`,
    changePassword: "Change password",
    oldPassword: "Current password",
    newPassword: "New password",
    passwordChanged: "Your password is changed. Your other devices are signed out, and your tokens have ended.",
    signOut: "Sign out",
    devices: "Signed-in devices",
    thisDevice: "This one",
    otherDevice: "Unknown device",
    /** @type {(browser: string, system: string) => string} */
    device: (browser, system) => `${browser} on ${system}`,
    /** @type {(name: string, time: number) => string} */
    lastUsed: (name, time) => `${name}, ${formatAgo(time)}`,
    /** @type {(name: string, device: string) => string} */
    signOutOf: (name, device) => `Sign out ${name}: ${device}`,
  },
};
