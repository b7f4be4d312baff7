# Made from requirements/pipelines.in by `make lock ARGS=pipelines`.
name: pipelines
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
  - giflib=5.2.2=ha257d8a_1  # linux-64 .conda 3611c5d605cd56017704e6c01c7bd849e74a656a546d4c49d655fde49ddfeecc
  - graphite2=1.3.15=h54a6638_1  # linux-64 .conda 7fa3b6a9c081fa3e545573152a788d061a0a0ba57df7251cc0f4f75225fc93e7
  - icu=78.3=py310h44b86e0_2  # linux-64 .conda 9f07834f0c546ab14d885ce0366285f61f44e326c0edd1fc63b8294e113ae432
  - keyutils=1.6.3=h7cc23a3_1  # linux-64 .conda dd053c96dcb0dcfd59422aefea9d2fe937a190167f34fba7893ec1e10a7e8963
  - krb5=1.22.2=hbc21106_2  # linux-64 .conda 2a5c38c85e63df84c4e69ee71439841ce570d259ae3060627bb9a49a938d66f4
  - lcms2=2.19.1=h9073bf1_3  # linux-64 .conda 03e675b9adaf235aab880e4133c72f4830e87bc7da2df59d6194771612239b22
  - ld_impl_linux-64=2.46.1=default_hbd61a6d_103  # linux-64 .conda 901649b1edbe841fd4ee7e2d491a05184ed540eb01cdae506872f344babc1d28
  - leptonica=1.87.0=h12c84f9_1  # linux-64 .conda e822d7d1f8e610b2c9db244389ee0e87840a18c8b5f0f82b7393ee182a248dd4
  - lerc=4.2.0=hdb68285_0  # linux-64 .conda bf9fdebf55d8bc99d83531cdffda00703f4dc5f93a1a956768c147362c72feda
  - libarchive=3.8.9=gpl_h3152399_101  # linux-64 .conda bfae027a67d02325cd6b75edd60beb67cf24483af9df0ae9ef74d4438e41c806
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
  - libxml2=2.15.4=h7df9aa5_1  # linux-64 .conda 8c32be9e8720bc413d2b4267517459d7d71fad4a5f398a2aa8319b6d7b8a00e6
  - libxml2-16=2.15.4=hf3af7cc_1  # linux-64 .conda d1906463070c21f3215cd5de93164f31c44d5bac6ae9b5d8f5adf42b1e304039
  - libzlib=1.3.2=h25fd6f3_3  # linux-64 .conda eb8a0db0aa570124f7d2a93d7c7f596e3390df5e047818d873baad32985fc736
  - lz4-c=1.10.0=hee9eb32_2  # linux-64 .conda b8c0e930183e6b7f83cd35ace102f2b8c2f0faae41dc05255dc72f247dfc556a
  - lzo=2.10=hebe6cf0_1003  # linux-64 .conda a0a1400198e5302d8367f2ed53437ee3cc41dbc463cb481921ce765578780b7a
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
  - tesseract=5.5.3=h7618cdf_0  # linux-64 .conda 62ccb114986026a75329b3060f1a77327a699644c8fb5aed322c14fd949b5273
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
# pypi: aiofiles==25.1.0 --hash=sha256:abe311e527c862958650f9438e859c1fa7568a141b22abcd015e120e86a85695
# pypi: aiohappyeyeballs==2.7.1 --hash=sha256:9243213661e29250eb41368e5daa826fc017156c3b8a11440826b2e3ed376472
# pypi: aiohttp==3.14.5 --hash=sha256:94684b879ac1d71e4238850c99b62dc1b28d9086b156a2555f082010b85a865c --hash=sha256:efc21a454892828368b11c2c780de0ff8bc991f73f6b99c6b66e56205470929b
# pypi: aiosignal==1.4.0 --hash=sha256:053243f8b92b990551949e63930a839ff0cf0b0ebbe0597b0f3fb19e1a0fe82e
# pypi: amazon-textract-caller==0.2.4 --hash=sha256:ec7dc3517f1cc9b37b41a74b2b5ea040d67be91e8559a8150f44af75bf7f5590
# pypi: amazon-textract-response-parser==1.0.3 --hash=sha256:834ffcec01085b82565b3f55625572f3425885918f09380cbe9e7fb02a7c8de7
# pypi: amazon-textract-textractor==1.10.0 --hash=sha256:8524224f07a776ca2959e0d80d5e031a30bf53938c74e8352848f3d0b6b3762c
# pypi: anls-star==1.0.1 --hash=sha256:b64310dd0ac2454e011c8928ec5045eaa8a5eb2de95406c0417ea5360cb0cf66
# pypi: annotated-doc==0.0.7 --hash=sha256:6bc31bbbec6dfaaedc1676dbc11dbda96fe22a2b5c400e9ebad113fec44a9dc6
# pypi: annotated-types==0.9.0 --hash=sha256:aaec44242fa1ca64010f6ee8b9f5c19108ad9d0ffed1bdf51a6676c639261ed0
# pypi: anthropic==2.25.0 --hash=sha256:59470fb899e8312fccb0b63314d97787f8b5ac2b2298cf4c8c21afd29a010f2e
# pypi: anyio==4.17.0 --hash=sha256:211f4001d0faeb9c51acbb0555f063aa074a1b19f93ae577af258c1a4b6db765
# pypi: apted==1.1.0 --hash=sha256:f74b64fe9efc735b8412d878f160386f407d0ecdb6b852eef46a67a06c325786
# pypi: attrs==26.2.0 --hash=sha256:8ce5fc34601b12750c76ec11f80e940ae90a292b2f881d7f20a2a5a7a6a5f410
# pypi: autoevals==0.6.2 --hash=sha256:9d48526393f54feebf96ec2024df1bbb48cbb696d89361795bec0e9fb3d0bdc8
# pypi: azure-ai-documentintelligence==1.0.2 --hash=sha256:e1fb446abbdeccc9759d897898a0fe13141ed29f9ad11fc705f951925822ed59
# pypi: azure-core==1.41.0 --hash=sha256:522b4011e8180b1a3dcd2024396a4e7fe9ac37fb8597db47163d230b5efe892d
# pypi: beautifulsoup4==4.15.0 --hash=sha256:d6f88de62e1d4e38ecb1077eb9724cd0eff29d2a08ca16a401e9b9e93f117cf9
# pypi: bleach==6.4.0 --hash=sha256:4b6b6a54fff2e69a3dde9d21cc6301220bee3c3cb792187d11403fd795031081
# pypi: boto3==1.45.15 --hash=sha256:274a744d1cd8cd0f09f02459d261f206eccdb6a819c4d2ac29cc539c77fd752b
# pypi: botocore==1.45.15 --hash=sha256:d567eaebb37e4e29f6df12df5be589e421c606a931ca11d70dcbb28966613957
# pypi: certifi==2026.10.19.post1 --hash=sha256:1324c476b4811eff41a8bc2122cd0bbd4d9c7234c725446d99ab1612b3a7fdd2
# pypi: cffi==2.1.1 --hash=sha256:b0431303acaea1089ad4b3e9ce4e6518193def1118d4073ca848635ee4ea2e96
# pypi: charset-normalizer==3.5.3 --hash=sha256:26c6ad87bb79628954b52f8f7b9e18ab5cd9667546712ded9689fb7677e630d6 --hash=sha256:96e268b0cbda016ac519513294fcd17032264085b600abaac58b93049477e132 --hash=sha256:ee9de080e8d6221bbe4ba2667367b1cee0f47a53f60ffc5e431b698cd2f2b214
# pypi: chevron==0.14.0 --hash=sha256:fbf996a709f8da2e745ef763f482ce2d311aa817d287593a5b990d6d6e4f0443
# pypi: chunkr-ai==0.3.7 --hash=sha256:78e4a384b043ea7a8d587ca53db433323e158cc197d9e65e660cbab200cf6d23
# pypi: click==8.5.1 --hash=sha256:8bb5376d2006950386f8c6427613334a2acadc5f559cb80e638d00b4df957e37
# pypi: cryptography==51.0.1 --hash=sha256:0555f595f0c11827b2560d7f426cb8e7f149647fea4c51c459145864aca46d4c --hash=sha256:17805e0fa1d90997b0841d4091e7f96b333af9ad5807f6dfee3ea2e630f5ed54 --hash=sha256:a9ce87e3b7c2c61e1372b350b2456e8944704f816fb1d9c16e884e783bf013e3 --hash=sha256:aed7bd2c5880af4e8dca50e56433c2f796a024fd6320f6eec904e228fccecae9 --hash=sha256:b5490f60ed5d4f30ac82248c09ed32fbf9c6db71d1bf71037063e4bbd7fce94f --hash=sha256:da039a0be9bf0d9f45d9993dc73335791f254049fb0acedf83b8af86d6dd99d4
# pypi: datalab-python-sdk==0.17.1 --hash=sha256:c252c6e5e2eaf71549867a5135741902e5b1e98ad6b05b45ce2436d224c8e35d
# pypi: defusedxml==0.7.1 --hash=sha256:a352e7e428770286cc899e2542b6cdaedb2b4953ff269a210103ec58f6198a61
# pypi: distro==1.9.0 --hash=sha256:7bffd925d65168f85027d8da9af6bddab658135b840670a223589bc0c8ef02b2
# pypi: doclang==0.12.0 --hash=sha256:b87c0786478f26bdc3b20ff02eecbf412a7c425a0763ae205876c8bbef85c0f6
# pypi: docling-core==2.110.1 --hash=sha256:c3aea48c91a688490de768855321d8faa0ef78f2a6b97f05fe8a289955d42b97
# pypi: docstring-parser==0.18.0 --hash=sha256:b3fcbed555c47d8479be0796ef7e19c2670d428d72e96da63f3a40122860374b
# pypi: extend-ai==1.20.0 --hash=sha256:580d863ffc8d3b45a187697968813176b718fc49d5a3083beb0545a02b9884ff
# pypi: filelock==4.7.0 --hash=sha256:4683ff145006a0a568ae9ebcacedab5b7c36974ff1852beb8d24eb543b68769b
# pypi: fire==0.7.1 --hash=sha256:e43fd8a5033a9001e7e2973bab96070694b9f12f2e0ecf96d4683971b5ab1882
# pypi: flatbuffers==26.12.11 --hash=sha256:d66fbef33012bcb895eed8254f91ced8c3d5ef4ed6019ae3fe96195edd53e6b3
# pypi: frozenlist==1.8.0 --hash=sha256:0c18a16eab41e82c295618a77502e17b195883241c563b00f0aa5106fc4eaa0d --hash=sha256:cba69cb73723c3f329622e34bdbf5ce1f80c21c290ff04256cff1cd3c2036ed2
# pypi: fsspec==2027.1.0 --hash=sha256:296bea4b1d7c13fe12f1ad9c5920f3a4ea26ddb2d12fda671970b484a35cfe22
# pypi: fuzzysearch==0.8.1 --hash=sha256:e5f50962c6b1c3dfc6c8cdfd5e2604838c95cb10118e4cab518e5292e9e0b1c6
# pypi: google-api-core==2.46.2 --hash=sha256:5bd3274bbd7fdb4c4d0cf423da10afa0b9aa100d012cc4921757e1b74ee2eb9a
# pypi: google-auth==2.63.9 --hash=sha256:ea1f41546108847ff461a6a53ed56e3ff3639dd07a190120ae776c5af3e38156
# pypi: google-cloud-documentai==3.16.0 --hash=sha256:8b2feabd8ea266e68d9a32e60f3d6cc48d940b8c8150215e6ee5f409264bd12a
# pypi: google-genai==3.12.0 --hash=sha256:5e4568139b26829212b5925462a3d3d17d76f68958289b44575a9c80fb01103c
# pypi: googleapis-common-protos==1.76.1 --hash=sha256:28a2dbb0bceb7e80d11802d35b77206c32a16253fe6d47d9f2cdc66f564f887e
# pypi: grpcio==1.86.1 --hash=sha256:85e08f5c95683a33ec4ddf77a2a05c7ac1a20cc42de0a748186eca6cf5a21823
# pypi: grpcio-status==1.86.1 --hash=sha256:024a580dd74ff365d81cdba29a569ada3df796c012821f89e22301421bef7579
# pypi: h11==0.16.0 --hash=sha256:63cf8bbe7522de3bf65932fda1d9c2772064ffb3dae62d55932da54b31cb6c86
# pypi: hf-xet==1.9.0 --hash=sha256:bee514e2138b5c5a3e77297fe90cb87b436fd6f3cbdb0c780bf2b79d95a07caa
# pypi: httpcore==1.0.9 --hash=sha256:2d400746a40668fc9dec9810239072b40b4484b640a8c38fd654a024c7a1bf55
# pypi: httpcore2==2.19.1 --hash=sha256:273538e2baf70332e3448c7149fbbbedad01485fe6b304b730e175406a3f390f
# pypi: httpx==0.29.0 --hash=sha256:6734dcf742ced6e8018e45d3f9f7728975b6b3e1085a24f3e2c056069d858bd1
# pypi: httpx2==2.19.1 --hash=sha256:80923cbbe5b40f336d4782758997dc5988557bdb8e3ab834a310f025b72fd05a
# pypi: huggingface-hub==2.10.0 --hash=sha256:4726612cd16d3b1cb11c45ede828a9b829c064cf51c6fa0bc30b412306d0e4e5
# pypi: idna==3.22 --hash=sha256:31a31af1332d71003834bba75d6ace36b5c68932a27e803d745d3fb0e78988e4
# pypi: ijson==3.6.0 --hash=sha256:09ab289fc2faf66575c4a1c626cddd413843f5508829fb4c2370fe584624d396
# pypi: isodate==0.7.2 --hash=sha256:28009937d8031054830160fce6d409ed342816b543597cece116d966c6d99e15
# pypi: jiter==0.21.0 --hash=sha256:60c07388a4a4222a42d8b3dc9f003ef051436f546a7674ab85163c9e771cea9e
# pypi: jmespath==1.1.0 --hash=sha256:a5663118de4908c91729bea0acadca56526eb2698e83de10cd116ae0f4e97c64
# pypi: jsonref==1.1.0 --hash=sha256:590dc7773df6c21cbf948b5dac07a72a251db28b0238ceecce0a2abfa8ec30a9
# pypi: jsonschema==4.26.0 --hash=sha256:d489f15263b8d200f8387e64b4c3a75f06629559fb73deb8fdfb525f2dab50ce
# pypi: jsonschema-specifications==2025.9.1 --hash=sha256:98802fee3a11ee76ecaca44429fda8a41bff98b00a0f2838151b113f210cc6fe
# pypi: landingai-ade==1.18.1 --hash=sha256:98e64ff849665cc4d76559fa5981f0aae07abaed0d1ad9451517adef88ab08fb
# pypi: latex2mathml==3.81.1 --hash=sha256:c337668441b71c819b6733905a8058ba9a9d767bae11a0c5fdacb3aff31361bd
# pypi: levenshtein==0.27.5 --hash=sha256:301446589c1051f3ee6436830241d53f3989325f60cff26e4eb2d4c2814d292a
# pypi: liteparse==2.26.0 --hash=sha256:2bc47a8b3357857fe95007a48a56803168766fb4825df6eb946a0bd1bf8367af
# pypi: llama-cloud==2.21.0 --hash=sha256:2450c63b0d5cc50260db352432bb200dc74438f1ca2e8cfea0c62f70a71f8d72
# pypi: lxml==6.2.1 --hash=sha256:2f42f649a9d5939a73f2a09da4fce97f18f4017a7c54e07f14dcda3e710550a8 --hash=sha256:585fc40de519e0c54dc0cb6f187cbfe73668b81bd1c9a42e7210437b6bb4fe7e
# pypi: magika==1.0.3 --hash=sha256:3e9b49134e8116ee40b431664dcbed9e199413efddcce1a173c734b4e0521529 --hash=sha256:938d8e033953f2ddeb8c35dc423aa289ca116bfa7a71a778f6e77460f9025803
# pypi: markdown==3.11.5 --hash=sha256:4bf779938bcae68e41a4dafe94d1162e15ceb29ef2812d2507642c82bc608151
# pypi: markdown-it-py==4.4.0 --hash=sha256:54aabf22be5c222fb6267aa11bed4c616658c7cee1ba0dc9bd87a1e3258395ad
# pypi: markdown2==2.5.6 --hash=sha256:6008cc1b170ed25492ead055ad6057ec967167d35e4d8e1c91c7f338f24d1f37
# pypi: markdownify==1.2.4 --hash=sha256:e0375484fdd2bb007e86779fe34c59673d0011b14f8299953aaf0bf092269220
# pypi: markitdown==0.1.10 --hash=sha256:06972598b8181beac613fb4187625516f88f9c541a62db667a53f0b7edba7a1d
# pypi: marshmallow==3.26.2 --hash=sha256:013fa8a3c4c276c24d26d84ce934dc964e2aa794345a0f8c7e5a7191482c8a73
# pypi: mdurl==0.1.2 --hash=sha256:84008a41e51615a49fc9966191ff91509e3c40b939176e643fd50a5c2196b8f8
# pypi: msgspec==0.23.0 --hash=sha256:9d6df6890bc48a2359172ba38dcdd2a8f4a53013bc68a0a6495f8b3c3d4e4024
# pypi: multidict==7.3.0 --hash=sha256:59eeca80a385c149e0edc52565664287015d73c89bc16a92dbce6fca1544ff69 --hash=sha256:d1d864bdcc5bc0e1cbd1d0c2a4ade7ce7e5474955440a60fb1fd6d0196657fdb
# pypi: munkres==3.0.0 --hash=sha256:afc2264030a502183f97caa5becc4bf66bd5a0cd1d6dfd38812349ccc8486461
# pypi: nest-asyncio==1.6.0 --hash=sha256:87af6efd6b5e897c81050477ef65c62e2b2f35d51703cae01aff2905b1852e1c
# pypi: networkx==3.7 --hash=sha256:e3fd2c13a7814cee3746340d8d7f8598a67f16a58bf47fb7f8793fab6efca1b0
# pypi: numpy==2.6.0 --hash=sha256:36bd76d5de4638a9e9557e867de74853b309235e7fb4861a41ad8cc88b8c800a
# pypi: onnxruntime==1.32.0 --hash=sha256:48b878f9551d465aa79ee94ecaf49a1f6b5d27f2975efa775ded374db14d0af1
# pypi: openai==3.80.0 --hash=sha256:bed05fdf04f5fd1358a853b78382e4a149001e5429f914a09269526ca0605764
# pypi: opentelemetry-api==1.46.2 --hash=sha256:fabde235081afc2c5a5203d5df75e15297720295c423a6258ac729b60d6ac15e
# pypi: packaging==26.4 --hash=sha256:81383611a09c1bc0b08b76e0fd5829d7c6824c65b27a6aee339da133f4233ea2
# pypi: pandas==3.1.2 --hash=sha256:e197a15ffe7a712afedbbf28cd3d4149bbf1f08a2bfad48c86141fcf22ec5d01
# pypi: parse-bench==1.0.4 --hash=sha256:050535c95dcfd715ed0f135dceaaad1a9ef07fbd6980a2cf914a27ecf2531a68
# pypi: pdf2image==1.17.1 --hash=sha256:d6afb16cf8558f494ec92142ab6ca03dff4f646faca5d7951af3412aa5c731f8
# pypi: pdfminer-six==20260107 --hash=sha256:366585ba97e80dffa8f00cebe303d2f381884d8637af4ce422f1df3ef38111a9
# pypi: pdfplumber==0.11.11 --hash=sha256:81fd7c493ac69a0645a68da49320e4e2cace05d99824439accc7b5b3d955f3bc
# pypi: pillow==13.1.0 --hash=sha256:97465538775f73884e695ea5c8ced4bbd7326ca4b54ba693d3f1079a60664f98
# pypi: polyleven==0.12.0 --hash=sha256:676f4329aee8ebe8d2dd077d838e74a41ea61003b256582b1e9cdd8e4fb4a801
# pypi: propcache==0.5.4 --hash=sha256:62c60aec739ed00124573cce1178138fd690c7676352d67a37328c1cf51d7468 --hash=sha256:cc07876cfb079b6f6f36d21ce75784ad6c2c6b563eeac0ed26c2fa2669b85df9
# pypi: proto-plus==1.29.0 --hash=sha256:8acd070469a7aaf43f440b022ef9757c8cac1a9f866e933f59ae98669ddc6c8b
# pypi: protobuf==7.37.1 --hash=sha256:4bd055200f6efc2ce1a7bdfc73c9849092b2c12b3a3f6be4d39cc1d1c4a7331d --hash=sha256:bd78ca54d30a0569dafd4230d20891906145c06a98343e83bf71b186fca81417
# pypi: psutil==7.2.2 --hash=sha256:076a2d2f923fd4821644f5ba89f059523da90dc9014e85f8e45a5774ca5bc6f9
# pypi: pyasn1==0.6.5 --hash=sha256:4017b0fce125096b8573b39c989fdb1a4b19cf761e683398184550fea0e66587
# pypi: pyasn1-modules==0.4.2 --hash=sha256:29253a9207ce32b64c3ac6600edc75368f98473906e8fd1043bd6b5b1de2c14a
# pypi: pycparser==3.13 --hash=sha256:45f3f62c019d9db141bffdf06f487b8c9407ba655e03e2718ef4e7f9b53b71d0
# pypi: pydantic==2.14.4 --hash=sha256:653a2ad9f6d8858529c77c72717d0ea991d6c6837fe683246b2f4b2bbfc3fadc
# pypi: pydantic-core==2.50.5 --hash=sha256:88b543705849d0c59343f97c38296dbf59eb7b3c9565bd4fe1ed638ba38da5ed
# pypi: pydantic-settings==2.17.1 --hash=sha256:b441d8782f8402383350d8fc3cbb65ada9a5777b1ee32006838652e538f75010
# pypi: pygments==2.21.1 --hash=sha256:25abec17e464ad42ce80606a0f2f9d9097c59868e168ec41f28620c1d74f15e6
# pypi: pymupdf==2.3 --hash=sha256:2750f14124e11712b714b13a1c51ed6c501901749179587f460149c0ff3f6e22
# pypi: pymupdf-layout==2.3 --hash=sha256:224f4a876d68bbec91a560c1dd279ee6fa1364353225c67364cb34a6c2229f7d
# pypi: pymupdf4llm==2.3 --hash=sha256:aa7d6925e5d0955a6eaaec41c4e8a50248c80fadc9a4ff6a80e16b781f4818e2
# pypi: pypdf==7.5.0 --hash=sha256:4a2d8a663b2b8f05249e87b4081881b469dd63a2b070a5552b8d37ba5eae817e
# pypi: pypdfium2==5.16.1 --hash=sha256:d0267f03985910f8e43e7b59047a8e89a26c64d842c7f30e3328f560edcb2f98
# pypi: pytesseract==0.3.13 --hash=sha256:7a99c6c2ac598360693d83a416e36e0b33a67638bb9d77fdcac094a3589d4b34
# pypi: python-dateutil==4.0.0 --hash=sha256:a5e246f79eb80475e691bf93862cead98decd8a498cf53ba0516fcdc0f50dc1c
# pypi: python-dotenv==1.2.5 --hash=sha256:073c49d7fb901a4825ab4a42bb8c4b18e1a13b7b920344888a6f40dc1f9ae300
# pypi: python-levenshtein==0.27.5 --hash=sha256:da716ff072204e2a6432c68bd9ff92c3e7f1202e4a908640717f191dbb482693
# pypi: pyyaml==6.0.5 --hash=sha256:33a42822785818bfb7622680a044ac602ff6552c4fd42b126d6ffeee0829e041
# pypi: rapidfuzz==3.14.7 --hash=sha256:41ca02b7786688bf7597e09cd8f13f4882220277138c84b8ea126d0da1cb17d7
# pypi: reductoai==0.25.0 --hash=sha256:f112c96dd7cafab3e6a6dfa528e83ecad5b3dea12ff06ad09dfa56a4e525ab0a
# pypi: referencing==0.37.0 --hash=sha256:381329a9f99628c9069361716891d34ad94af76e461dcb0335825aecc7692231
# pypi: requests==2.34.2 --hash=sha256:2a0d60c172f83ac6ab31e4554906c0f3b3588d37b5cb939b1c061f4907e278e0
# pypi: requests-toolbelt==1.0.0 --hash=sha256:cccfdd665f0a24fcf4726e690f65639d272bb0637b9b92dfd91a5568ccf6bd06
# pypi: rich==15.0.0 --hash=sha256:33bd4ef74232fb73fe9279a257718407f169c09b78a87ad3d296f548e27de0bb
# pypi: rpds-py==2026.12.2 --hash=sha256:94f02e36e78c3da7d0b2121d5ceb98602c459f3ff73da535482ebf8d1579b60b
# pypi: s3transfer==0.19.6 --hash=sha256:19ef0170b9920fd307edd4b5a206b7de4782c2b4df028796b2483ab5cddd2782
# pypi: scipy==1.18.1 --hash=sha256:ac0333bdf38309aa3dcbe7e3fa7ea29e7a2c37c6ea306a757b700ded8e4596ad
# pypi: shellingham==1.5.4 --hash=sha256:7ecfff8f2fd72616f7481040475a65b2bf8af90a56c89140852d1120324e8686
# pypi: sniffio==1.3.1 --hash=sha256:2f6da418d1f1e0fddd844478f41680e794e6051915791a034ff65e5f100525a2
# pypi: soupsieve==4.2 --hash=sha256:23d38ca16ddcbfaceb642cd3be6de70c312b613f2601688866d67d6d073f45fb
# pypi: tabulate==0.9.0 --hash=sha256:024ca478df22e9340661486f85298cff5f6dcdba14f3813e8830015b9ed1948f
# pypi: tenacity==9.1.4 --hash=sha256:6095a360c919085f28c6527de529e76a06ad89b23659fa881ae0649b867a9d55
# pypi: termcolor==3.4.0 --hash=sha256:eacb73868bc126e423bce347b91a8bbe437851dd2ac6adaf917bfcb087b44d76
# pypi: tqdm==4.70.2 --hash=sha256:5420da0446299e28e4ffacbf567e78f76c304202c830ce2d8333284137ec592e
# pypi: truststore==0.10.5 --hash=sha256:9aaaedaefaf06d8b206278cf8b5012bc897f485a874503501e12d776df78951c
# pypi: typer==0.27.3 --hash=sha256:e50022f28b82a86313e54501317a1db64bf8f8d036ff8cfe5ca7e47675454aff
# pypi: typing-extensions==4.16.0 --hash=sha256:481caa481374e813c1b176ada14e97f1f67a4539ce9cfeb3f350d78d6370c2e8
# pypi: typing-inspection==0.4.5 --hash=sha256:bc210535442b39e1bf2805e0c7a17dfd6a4ace760c84c7f7d16245d23a6b1c39
# pypi: tzdata==2026.6 --hash=sha256:0a10eec6e13ef16b627fabed9a5f2ba61a62b1c67f327305f4e7e412a70b4aec
# pypi: unidecode==1.4.0 --hash=sha256:c3c7606c27503ad8d501270406e345ddb480a7b5f38827eafe4fa82a137f0021
# pypi: unstructured-client==0.47.0 --hash=sha256:d48d5222d7a99ab8a5cc24d9be494451fc46cb47311116da2c1a7db6ae911973
# pypi: urllib3==2.8.1 --hash=sha256:12e17a1ecf5a4b92c85b50e43c624b039033bf0ffadb98f77cd8e53fa57b0435
# pypi: webencodings==0.6.1 --hash=sha256:7fab6269c8bf237c657876b52058ccb182e861518d1c695c1a9aaa8c1c105d5b
# pypi: websockets==17.4 --hash=sha256:c6bd2c9781915592b209160d0f017d4c7c82ad53075e6b0c24d2a89299e7f9e9 --hash=sha256:ef03fb4b3685df0ed9dc6a074a090f030345cad2c23c61818da3e08e693a9caa
# pypi: xlsxwriter==3.3.8 --hash=sha256:a7c8cf88c9037346e01d669fafed2af75b9def42d562b51cefa58eff39921475
# pypi: yarl==1.25.1 --hash=sha256:30eec96e8a91bd588ce897c9543f6d5d8d34b28fbcba28a4dedf20ebeae9fe57 --hash=sha256:681c758b0490f9e96b78e5fa8e8dc6e648e9185bb6eaebe73183c33ea0c445f3
