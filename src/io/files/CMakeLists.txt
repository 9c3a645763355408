curlew_module(PUBLIC curlew::core PRIVATE ICU::i18n ICU::uc)
