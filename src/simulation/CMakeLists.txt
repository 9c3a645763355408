curlew_module(
  ALL_SOURCES
  PUBLIC curlew::coupling curlew::fit curlew::maxwell curlew::monitors curlew::tally
  PRIVATE curlew::output curlew::report)
