/* The files of report/page, which cmake/page.cmake turns into strings. */
#ifndef PK_REPORT_HTML_ASSETS_H
#define PK_REPORT_HTML_ASSETS_H

extern const char pk_page_style[], pk_page_script[];

#endif
