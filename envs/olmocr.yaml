# Made from requirements/olmocr.in by `make lock ARGS=olmocr`.
name: olmocr
channels: [conda-forge]
dependencies:
  - _openmp_mutex=4.5=20_gnu  # linux-64 .conda 1dd3fffd892081df9726d7eb7e0dea6198962ba775bd88842135a4ddb4deb3c9
  - bzip2=1.0.8=hda65f42_10  # linux-64 .conda 1a0d382c515ebf55f8ee1f38c8b81bc95af5c2acc42ad53b66bc5df932032f96
  - c-ares=1.34.8=hebe6cf0_2  # linux-64 .conda 9c37cc233238adf366ea75b0e845662a5be07ceadf62e458183516369340274b
  - ca-certificates=2026.10.18=hbd8a1cb_0  # noarch .conda d65aa0c8990f34e1e86e6b505c8a149fea6cfbfcccef087a77c0bcb0b4fbe159
  - cairo=1.18.6=h3c89d7e_0  # linux-64 .conda 5d0efc6f9981468aca72897460d9b2d17b74dff72787f20a9d2330e214064515
  - font-ttf-dejavu-sans-mono=2.37=hab24e00_0  # noarch .tar.bz2 58d7f40d2940dd0a8aa28651239adbf5613254df0f75789919c4e6762054403b
  - font-ttf-inconsolata=3.000=h77eed37_0  # noarch .tar.bz2 c52a29fdac682c20d252facc50f01e7c2e7ceac52aa9817aaf0bb83f7559ec5c
  - font-ttf-source-code-pro=2.038=h77eed37_0  # noarch .tar.bz2 00925c8c055a2275614b4d983e1df637245e19058d79fc7dd1a93b8d9fb4b139
  - font-ttf-ubuntu=0.83=h77eed37_3  # noarch .conda 2821ec1dc454bd8b9a31d0ed22a7ce22422c0aef163c59f49dfdf915d0f0ca14
  - fontconfig=2.18.3=h4db4eae_1  # linux-64 .conda 5a3eb10b18a97223ab06b3a7f0d7f56658db2f2800e2f2af95836fe3bf55ba63
  - fonts-conda-ecosystem=1=0  # noarch .tar.bz2 a997f2f1921bb9c9d76e6fa2f6b408b7fa549edd349a77639c9fe7a23ea93e61
  - fonts-conda-forge=1=hc364b38_1  # noarch .conda 54eea8469786bc2291cc40bca5f46438d3e062a399e8f53f013b6a9f50e98333
  - graphite2=1.3.15=h54a6638_1  # linux-64 .conda 7fa3b6a9c081fa3e545573152a788d061a0a0ba57df7251cc0f4f75225fc93e7
  - icu=78.3=py310h44b86e0_2  # linux-64 .conda 9f07834f0c546ab14d885ce0366285f61f44e326c0edd1fc63b8294e113ae432
  - keyutils=1.6.3=h7cc23a3_1  # linux-64 .conda dd053c96dcb0dcfd59422aefea9d2fe937a190167f34fba7893ec1e10a7e8963
  - krb5=1.22.2=hbc21106_2  # linux-64 .conda 2a5c38c85e63df84c4e69ee71439841ce570d259ae3060627bb9a49a938d66f4
  - lcms2=2.19.1=h9073bf1_3  # linux-64 .conda 03e675b9adaf235aab880e4133c72f4830e87bc7da2df59d6194771612239b22
  - ld_impl_linux-64=2.46.1=default_hbd61a6d_103  # linux-64 .conda 901649b1edbe841fd4ee7e2d491a05184ed540eb01cdae506872f344babc1d28
  - lerc=4.2.0=hdb68285_0  # linux-64 .conda bf9fdebf55d8bc99d83531cdffda00703f4dc5f93a1a956768c147362c72feda
  - libcurl=8.23.0=ha042cf0_0  # linux-64 .conda d2db14d80efb4f2e76e76561c633f1767f7543987f2bcb54a067a9d264d432ab
  - libdeflate=1.25=hd45a770_1  # linux-64 .conda 82e134c8a08b1eed9a2ed8ab578b89aa1730dcde3dea8dd87645ed0637878e54
  - libedit=3.1.20260512=pl5321h373387f_0  # linux-64 .conda 45301f14f4eb66da57cfaf2d265f3eeee73f8b07e99614ee3afc5b26eea91126
  - libegl=1.7.0=ha4b6fd6_5  # linux-64 .conda 13d3fde9c1dcf254968cc70652222a43f25d04e69555ccf855553110e753288e
  - libev=4.33=h280c20c_3  # linux-64 .conda e4418f68d01a6307c4431b585c71b584f40189877364e542ee87deb777f5e85b
  - libexpat=2.8.5=hd2095e1_0  # linux-64 .conda 6de73033a7c5f712c9c5a54124e4581e025691029835e5bceaf10a333a7e7bc0
  - libffi=3.7.0=h81df57d_1  # linux-64 .conda c8c7583ef063bc3c430f1d48298e5ad24f796a35c22ed5b14183325825a61106
  - libfreetype=2.14.3=ha770c72_2  # linux-64 .conda fb12ecb46c30d18d928c0e8fc346ab13b5f6fc8a9cacae4f2f4bb188782586f5
  - libfreetype6=2.14.3=h5e6c136_2  # linux-64 .conda ec607dd5445dd17ff6bf8b7fe6832e5504c226dd91d3aaea7ba83569808b0ce4
  - libgcc=16.2.0=ha9f2e26_7  # linux-64 .conda e031634c3a928f9594eba868bc46ef5230d6571a364a0c63215b06c4563bfcea
  - libgl=1.7.0=ha4b6fd6_5  # linux-64 .conda 7b2e7e31e8a4f5a01c45ecadcd8aa68c8f733b035240bc7ba9881835ef4bf7b4
  - libglib=2.90.0=h569388d_0  # linux-64 .conda 9e688e046550415c030c3d08ed9a3fd13a51d7bc56295283b858b6c3070bb9f8
  - libglvnd=1.7.0=ha4b6fd6_5  # linux-64 .conda 6eb77601a44b78c4631d886d54ef54f321c2bdc69fdefc4065a1e0491f030c76
  - libglx=1.7.0=ha4b6fd6_5  # linux-64 .conda d1f0d51aea6bcc5d915969cbed32e72a8ed6a95931b87357ef8d0866573688c4
  - libgomp=16.2.0=he0feb66_7  # linux-64 .conda 92a0bb350c7be6a4eedcb4e111c60aefd176018e6b1c009a6e025dbe9bbcd758
  - libharfbuzz=14.6.0=h23af247_2  # linux-64 .conda 3dea71a07100fd523ff173538577fd2e06a42beb5cb25e4a18ac9484773753ba
  - libiconv=1.18=h0cb94f2_3  # linux-64 .conda f943117edb9cd4d9c61cc972eee5a34291dc55ea7a6e9e38da104995841cbcb6
  - libjpeg-turbo=3.2.0=hb03c661_1  # linux-64 .conda bba8538e6538ed58a8479b332337b96986561f975d06cfa2039a016c2d246ee4
  - liblzma=5.8.3=hb03c661_1  # linux-64 .conda 9787df8c22a59c9a70d3e5a10db9ad663485e75e9ccc3f09bd092cb7b95e0dab
  - libmpdec=4.0.0=hb03c661_2  # linux-64 .conda 46820b4a835e175940ae20bec00fdddaff804cda27a1408ab1b95e77a2196437
  - libnghttp2=1.68.1=h74cf4be_1  # linux-64 .conda 11a2f54a6f391e25738bce0023e6ef499600147bbcf21c1fa69d2e251b03cc6a
  - libpng=1.6.59=h922cc85_0  # linux-64 .conda c7381be8ef713501f6cd2f5ad473e401f2edeaec3c46788296b8dbf0de165e15
  - libpsl=0.23.1=hd9e3e90_1  # linux-64 .conda 09e8effdc89bc5d021349318d32b85594f5b8d8e3ab8f90a85b81f8fe695a566
  - libpython=3.14.8=hd51c5da_102_cp314  # linux-64 .conda 8af871319cee737bf75913c7b6b2c65a0cc09376a8992dd80b3251d82066fc63
  - libsqlite=3.54.1=h13e7031_0  # linux-64 .conda 07b3c98282022f05781122d073f84e944bfb4299946e8457ece3ce6c384ff78e
  - libssh2=1.11.1=h6154650_1  # linux-64 .conda 7e463000fa1cba3f3a6597b776f6ab301d425a96e3bc20d0d9d76a3b9f237aa3
  - libstdcxx=16.2.0=h934c35e_7  # linux-64 .conda fa7018298629fc429971fffd6ecba3d27a7b02e4e890d6a93ea01ffebe8cb745
  - libtiff=4.7.2=hcc2c06a_1  # linux-64 .conda 10e125da82ca93e09191e66e5a94d566b2cf8d4024e2a0db3a9114297447e0d9
  - libuuid=2.42.4=hcfc3c73_0  # linux-64 .conda f34b8d1de9a2bf62476d8608057d9b8a918d97444236dc53a47128f2fae79041
  - libwebp-base=1.6.0=hd42ef1d_1  # linux-64 .conda 8415001414f488c85b72b9d8cc2071dfb3981a47bc3c8eb56ef91a57d12eae7f
  - libxcb=1.17.0=hb83e432_2  # linux-64 .conda 7b49e6fd2a584b7f072943e6adf4149677af5121246975278804782d37752837
  - libzlib=1.3.2=h25fd6f3_3  # linux-64 .conda eb8a0db0aa570124f7d2a93d7c7f596e3390df5e047818d873baad32985fc736
  - ncurses=6.6=hdb14827_1  # linux-64 .conda 5d46557214ed184381dafe835b7c94a474a1c3b307a08a250b1ea4779b44ffb3
  - nspr=4.40=h29cc59b_0  # linux-64 .conda 7cf473259ef9945ce19ecc898a2dd146cd32dc86099d87b86f79c5e5b0ef55f0
  - nss=3.118=h445c969_0  # linux-64 .conda 44dd98ffeac859d84a6dcba79a2096193a42fc10b29b28a5115687a680dd6aea
  - openjpeg=2.5.4=heb1ab33_2  # linux-64 .conda 131688a88bea8da92fe418c4558c5073435e2848911bc4c836c3a9dd5994b4aa
  - openssl=3.6.5=h781a0a9_0  # linux-64 .conda 9c1533f1cf784f0e250919c0c9762d0b0e6bc727a79290ffb7cea1ceca1d038c
  - pcre2=10.47=h8b3dc9c_1  # linux-64 .conda 9ebb10a4eb3be51ae67d85c679f5a7a50cb040ed25c783e6331a225ea09991d4
  - pip=26.2.1=pyh145f28c_0  # noarch .conda 0f7021cfb3ff454c91a5e28e1f5060906a52c6d1cde3f879a7d03ac33c28b1c3
  - pixman=0.46.4=h54a6638_3  # linux-64 .conda 829d8288764282de5a9f7b9169acb75cc7dc0b6c3fe2535cfe87dea3436bbc5d
  - poppler=26.09.0=h0b47b50_0  # linux-64 .conda 05397cc13c2efb9290861481ae248b8a5705a9601677204f369df29020aff712
  - poppler-data=0.4.12=hd8ed1ab_0  # noarch .conda 2f227e17b3c0346112815faa605502b66c1c4511a856127f2899abf15a98a2cf
  - pthread-stubs=0.4=h7cc23a3_1004  # linux-64 .conda 4a44fd00ea73b79ca2c89b0727b9ccf61c506ead71e67a9abfa4c590042b5a4a
  - python=3.14.8=hcd007b5_102_cp314  # linux-64 .conda 32a39d6b85fd55d9949ea48d63887bef0dc61dca46d9844d4b409eb993460617
  - python_abi=3.14=9_cp314  # noarch .conda e7f8e965bbfb98e08feb2365cacdad8bb218fa5b5a0a2752f747287f425f213c
  - readline=8.3=hd6e31c0_1  # linux-64 .conda 01b3fe073a66e321970d09e04b388708f8cbdca5cdfbfcb7c9eeb470ad10383d
  - setuptools=84.0.0=pyh332efcf_0  # noarch .conda 9e200ee5f9ff19a4d94e4b51c4856d53dec849f91032f345cf0c6bc3d51a7183
  - tk=8.6.13=noxft_h1df4ec4_4  # linux-64 .conda a1a241d172c1ccab067ba245206dd048bc3c2d1b84504b53c9468e99adfc16a1
  - tzdata=2026c=h151e31d_0  # noarch .conda b928c30ddcb0e3f544c6eade8352737e6e610e263276b90232db6a578ef899d8
  - uv=0.12.21=h841d291_0  # linux-64 .conda 89dae92f8e08497e363634fb3906c62a2b09c8831845ad724a1d1e7a13acfdde
  - xorg-libice=1.1.2=h280c20c_0  # linux-64 .conda 49b532d1df875c6749d9078b56a76f3f5db49a5abe0ca620b593ed474ef0ebf1
  - xorg-libsm=1.2.6=h0d788c3_1  # linux-64 .conda ef907caee0665cf3b0f775602cc50e388e3bade8ce22ecade0873ff26604b2fd
  - xorg-libx11=1.8.13=he1eb515_1  # linux-64 .conda 68053eebfa9f0d91666786c8fb5839d989aa9b869add92cb8815228bb2d7302c
  - xorg-libxau=1.0.12=h7cc23a3_2  # linux-64 .conda 3ec065b94554dc48a4ca582a960a5484bc166b26e83ce0954653e08d17e8bd53
  - xorg-libxdmcp=1.1.5=h7cc23a3_2  # linux-64 .conda 8a095df9bc1d2e50f2504ce8858a047ae29ea634aad6cc0b43298c63361da6d9
  - xorg-libxext=1.3.7=h7cc23a3_1  # linux-64 .conda aa9bbe8b278aacc194e280ff5037f9f9a1f2c5b33ed97de8e7f01cfbe90dda43
  - xorg-libxfixes=6.0.2=h7cc23a3_1  # linux-64 .conda aec84f554fc897bf4085c7bc8b8f0740e4c224e13bca3cc51c93e7699d56f83a
  - xorg-libxi=1.8.3=h7cc23a3_1  # linux-64 .conda a523d71344a2f640efe6fc42b88fc261d9cd389d4f9838a5d42dcdb120c2b0c8
  - xorg-libxrender=0.9.12=hb03c661_1  # linux-64 .conda 6901f91d398811e4ec89d7e20a69abac02a7bfebfaf073338b7ea3d1a99685b7
  - xorg-libxscrnsaver=1.2.4=hb9d3cd8_0  # linux-64 .conda 58e8fc1687534124832d22e102f098b5401173212ac69eb9fd96b16a3e2c8cb2
  - xorg-libxtst=1.2.6=h7cc23a3_0  # linux-64 .conda 9d8e7a2db860da3f362284650b447a96688b834bdb3122707b04bae512a1a178
  - zstd=1.5.7=hb78ec9c_7  # linux-64 .conda 47d682b9f6d6ec9eb1a6e6c3e75ea6273e899e78fb7fc59f81d39745009fbc60
# pypi: attrs==26.2.0 --hash=sha256:8ce5fc34601b12750c76ec11f80e940ae90a292b2f881d7f20a2a5a7a6a5f410
# pypi: beautifulsoup4==4.15.0 --hash=sha256:d6f88de62e1d4e38ecb1077eb9724cd0eff29d2a08ca16a401e9b9e93f117cf9
# pypi: fuzzysearch==0.8.1 --hash=sha256:e5f50962c6b1c3dfc6c8cdfd5e2604838c95cb10118e4cab518e5292e9e0b1c6
# pypi: greenlet==3.5.6 --hash=sha256:9a09d59bef1db94f384b5bcc2d523694d338f3df6b757aeeaf7baca5d0c0be88
# pypi: imagecodecs==2027.1.1 --hash=sha256:ec296990c8ec814bee60bef4fab3bf1ce05d24882bc360dc43f48a3931b79473
# pypi: lxml==6.2.1 --hash=sha256:2f42f649a9d5939a73f2a09da4fce97f18f4017a7c54e07f14dcda3e710550a8 --hash=sha256:585fc40de519e0c54dc0cb6f187cbfe73668b81bd1c9a42e7210437b6bb4fe7e
# pypi: msgspec==0.23.0 --hash=sha256:9d6df6890bc48a2359172ba38dcdd2a8f4a53013bc68a0a6495f8b3c3d4e4024
# pypi: numpy==2.6.0 --hash=sha256:36bd76d5de4638a9e9557e867de74853b309235e7fb4861a41ad8cc88b8c800a
# pypi: olmocr==0.4.27 --hash=sha256:4c54b77d1e5dd487bcd60be26728dc07aa74f7fb3947bae4c697776bd500f480
# pypi: pillow==13.0.0 --hash=sha256:e91c2b1cbeae768c98752e67e717e283d68dae45717b41f2d91eaee648e37b7d
# pypi: playwright==1.66.1 --hash=sha256:e7914239af3b60589b8f6c19ee6fb04a9d65ee094d1be30e7e839f5e71440aa7
# pypi: pyarrow==27.0.0 --hash=sha256:074845e705ba9f56a4ddbdd602a4e94ec55bce4c2c1055ac59112dfd43e76927
# pypi: pymupdf==1.26.3 --hash=sha256:454f38c8cf07eb333eb4646dca10517b6e90f57ce2daa2265a78064109d85555
# pypi: rapidfuzz==4.0.1 --hash=sha256:e56c75939e6f1cbe8b75032085a25ecdb781492acff61112f66dd7bf97df38ea
# pypi: soupsieve==4.2 --hash=sha256:23d38ca16ddcbfaceb642cd3be6de70c312b613f2601688866d67d6d073f45fb
# pypi: tqdm==4.70.2 --hash=sha256:5420da0446299e28e4ffacbf567e78f76c304202c830ce2d8333284137ec592e
# pypi: typing-extensions==4.16.0 --hash=sha256:481caa481374e813c1b176ada14e97f1f67a4539ce9cfeb3f350d78d6370c2e8
