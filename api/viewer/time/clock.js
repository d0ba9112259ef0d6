// Instants are milliseconds since 1970. People read and type them on the building's clock.

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
export const HOURS_IN_WEEK = 168;

const TICK_STEPS = [
  ...[1, 5, 15, 30].map((count) => count * MINUTE),
  ...[1, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 7, 14, 28, 91, 364, 3640].map((count) => count * DAY),
];

export const toMinute = (instant) => Math.floor(instant / MINUTE) * MINUTE;

export const toUtcText = (instant) => `${new Date(instant).toISOString().slice(0, 16)}Z`;

/** Whether the API takes this instant. */
export const isUsable = (instant) => instant >= Date.UTC(1972, 0) && instant < Date.UTC(2198, 0);

export const onTheHour = (hour) => `${String(hour).padStart(2, "0")}:00`;

/** An hour of the week, counted from Monday 00:00. */
export const describeHour = (hour) =>
  `${WEEKDAYS[Math.floor(hour / 24)]} ${onTheHour(hour % 24)} to ${onTheHour((hour % 24) + 1)}`;

const clocks = new Map();

/** Kept, since its formats are slow to make. */
export function createClock(timeZone) {
  if (!clocks.has(timeZone)) clocks.set(timeZone, buildClock(timeZone));
  return clocks.get(timeZone);
}

function buildClock(timeZone) {
  const format = (options) => new Intl.DateTimeFormat("en-GB", { timeZone, ...options }).format;
  const time = format({ hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
  const day = format({ day: "numeric", month: "short" });
  const dayInYear = format({ day: "numeric", month: "short", year: "numeric" });
  const weekday = format({ weekday: "short" });
  const withOffset = format({ timeZoneName: "longOffset" });

  const offsetText = (instant) => withOffset(instant).match(/[+-]\d\d:\d\d/)?.[0] ?? "+00:00";
  const offset = (instant) => -Date.parse(`1970-01-01T00:00${offsetText(instant)}`);
  const toTyped = (instant) => toUtcText(instant + offset(instant)).slice(0, -1);

  /** The first of a time that the clocks repeat, and undefined for one that they skip. */
  const fromWall = (wall) =>
    [wall - DAY, wall + DAY].map((near) => wall - offset(near)).find((at) => at + offset(at) === wall);

  /** Up to `most` round local times, with their labels. */
  function ticks(start, end, most) {
    const step = TICK_STEPS.find((length) => (end - start) / length <= most) ?? TICK_STEPS.at(-1);
    const date = end - start > 60 * DAY ? dayInYear : (at) => `${weekday(at)} ${day(at)}`;
    const found = [];
    for (
      let wall = Math.ceil((start + offset(start)) / step) * step;
      wall <= end + offset(end);
      wall += step
    ) {
      const at = fromWall(wall);
      if (at >= start && at <= end) found.push({ at, label: wall % DAY ? time(at) : date(at) });
    }
    return found;
  }

  /** The start and end of an instant's day. Where the clocks skip midnight, a day starts an hour later. */
  function dayAround(instant) {
    const midnight = Math.floor((instant + offset(instant)) / DAY) * DAY;
    return [midnight, midnight + DAY].map((wall) => fromWall(wall) ?? fromWall(wall + HOUR));
  }

  return {
    ticks,
    time,
    dayAround,
    hourOfWeek: (instant) => 24 * WEEKDAYS.indexOf(weekday(instant)) + Number(time(instant).slice(0, 2)),
    describeDay: (instant) => `${weekday(instant)} ${day(instant)}`,
    toTyped,
    fromTyped: (text) => fromWall(Date.parse(`${text}Z`)),
    /** Takes an instant, or a time as the API writes it. */
    describe(when) {
      const instant = new Date(when);
      return `${weekday(instant)} ${dayInYear(instant)}, ${time(instant)}`;
    },
    describeZone: (instant) => `${timeZone} (UTC${offsetText(instant)})`,
  };
}
