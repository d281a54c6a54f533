import { third } from "../../_counter.js";

export default third === 3 && import.meta.url.endsWith("/late.js") ? "late" : "wrong";
