/* SPDX-License-Identifier: GPL-2.0 */
/* The start of every page. Its policy forbids all loading and all scripts. */
#ifndef WR_OUTPUT_STYLE_H
#define WR_OUTPUT_STYLE_H

static const char page_head[] =
	"<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>\n"
	"<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
	"<meta name='viewport' content='width=device-width,initial-scale=1'>\n"
	"<style>\n"
	"body{font:15px/1.45 system-ui,sans-serif;color:#1c2530;background:#fff;max-width:1080px;margin:auto;padding:0 24px 24px;print-color-adjust:exact;-webkit-print-color-adjust:exact}\n"
	"h1{font-size:24px;margin:24px 0 2px}h2{font-size:19px;margin:28px 0 6px;border-bottom:1px solid #d9dee4}\n"
	"h3,figcaption{font-size:15px;font-weight:600;margin:16px 0 4px}h1,h2,h3{break-after:avoid}h2:has(+.plots:empty){display:none}\n"
	"h1,p,.facts td{overflow-wrap:anywhere}p{margin:6px 0}section+section{margin-top:48px}\n"
	".about,.key{color:#566270;margin:2px 0}.key span{margin-right:12px;white-space:nowrap}.about span+span:before{content:'\\b7  '}\n"
	".note{white-space:pre-wrap}.wide+.facts{margin-top:12px}.problem{border-left:4px solid #d55e00;background:#fdf3ec}\n"
	".answer{border-left:8px solid #0072b2;background:#f4f6f8;padding:8px 16px;margin:14px 0;font-size:17px;break-inside:avoid}\n"
	".answer strong{display:block;font-size:30px;letter-spacing:1px}\n"
	".pass,.PASS{--c:#00714f}.fail,.FAIL{--c:#b3261e}.inconclusive,.INCONCLUSIVE{--c:#8a5a00}td.pass,td.fail,td.inconclusive{font-weight:600}\n"
	"td,b,strong{color:var(--c)}.answer{border-color:var(--c,#0072b2)}\n"
	"table{border-collapse:collapse}tr{break-inside:avoid}td,th{padding:3px 10px;border-bottom:1px solid #e6eaee}\n"
	".wide{overflow-x:auto}.figures td,.figures th{text-align:right;font-variant-numeric:tabular-nums}.figures td{white-space:nowrap}.figures td.prose{white-space:normal;overflow-wrap:anywhere;min-width:8em}\n"
	".figures th{color:#566270;vertical-align:bottom}.figures .words,.figures .group{text-align:left}.figures .group{background:#f4f6f8;color:inherit}\n"
	".facts td,.facts th{text-align:left;vertical-align:top}.facts{width:100%}.facts th{color:#566270;font-weight:400;width:7em}\n"
	".account{display:flex;gap:1px;max-width:560px;margin:10px 0;background:#d9dee4}.account div{height:12px;background:currentColor}\n"
	".shares{display:grid;grid-template-columns:auto 1fr auto;gap:2px 10px;align-items:center;font-size:13px}.shares .account{margin:0}\n"
	".plots{display:grid;gap:0 32px;grid-template-columns:repeat(auto-fit,minmax(min(100%,440px),1fr))}\n"
	"figure{margin:0;max-width:620px;break-inside:avoid}svg{overflow:visible}svg text{font-size:12px;fill:#566270}.grid{stroke:#d9dee4}\n"
	"polyline{fill:none;stroke:currentColor;stroke-width:2}circle,rect{fill:currentColor}\n"
	".second polyline{stroke-dasharray:2 3}.second circle{fill:#fff;stroke:currentColor;stroke-width:1.5}.second rect{opacity:.45}\n"
	".s0{color:#0072b2}.s1{color:#d55e00}.s2{color:#009e73}.s3{color:#cc79a7}\n"
	".s4{color:#e69f00}.s5{color:#56b4e9}.s6{color:#7b5ea7}.s7{color:#333}\n"
	"pre{font-size:12px;background:#f4f6f8;margin:0;padding:0 12px;min-height:1lh;white-space:pre-wrap}\n"
	"@media screen and (max-width:600px){body{padding:0 12px 12px}h1{font-size:20px}table{font-size:13px}td,th{padding:3px 6px}svg text{font-size:15px}.figures td.words{white-space:normal}.figures td.prose{min-width:0}\n"
	".many,.many tbody{display:block}.many .titles{display:none}.many tr{display:grid;grid-template-columns:repeat(auto-fill,minmax(104px,1fr));border-bottom:2px solid #d9dee4}.many th,.many .prose{grid-column:1/-1}\n"
	".many td{border:0;padding:3px 2px;text-align:left;white-space:normal;overflow-wrap:anywhere}.many td:empty{display:none}.many td:before{content:attr(data-title);display:block;font-size:11px;font-weight:400;color:#566270}}\n"
	"@media print{body{font-size:11px;padding:0}td,th{padding:2px 5px}.wide{overflow:visible}.plots{grid-template-columns:1fr 1fr}}\n"
	"</style>\n";

#endif
