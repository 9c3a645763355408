curlew_module(PUBLIC curlew::em_sources)
